"""Spanish."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince
    dieciséis diecisiete dieciocho diecinueve veinte veintiuno veintidós veintitrés veinticuatro
    veinticinco veintiséis veintisiete veintiocho veintinueve""")
_TENS = dict(enumerate(str.split("treinta cuarenta cincuenta sesenta setenta ochenta noventa"), 3))
_HUNDREDS = str.split("""
    ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos
    novecientos""")
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: f"{tens}0" for tens, word in _TENS.items()},
    **{f"{word}_y_{_SMALL[n]}": f"{tens}{n}" for tens, word in _TENS.items() for n in range(1, 10)},
    **{word: str(number) for number, word in enumerate(_HUNDREDS, 1)},
}

LANGUAGE = Language(
    code="es",
    name="Spanish",
    locale="es_ES",
    phone_regions=("ES", "MX"),
    own_cues=Cues(
        labels={
            "NAME": """
                nombre nombre_completo apellido apellidos titular cómo_se_llama cómo_te_llamas""",
            "USERNAME": "nombre_de_usuario usuario",
            "PASSWORD": "contraseña clave_de_acceso mi_clave",
            "PIN": "código_de_seguridad código_de_verificación número_secreto",
            "NATIONAL_ID": "dni nie nif curp rfc rut cédula pasaporte seguridad_social",
            "CARD": "tarjeta tarjeta_de_crédito tarjeta_de_débito",
            "PHONE": "teléfono tfno tlf móvil celular",
            "PLATE": "matrícula placa",
            "POSTCODE": "código_postal cp",
            "DATE": "fecha_de_nacimiento nacimiento caducidad",
            "AGE": "edad cuántos_años",
            "EMAIL": "correo correo_electrónico",
            "ADDRESS": "dirección domicilio",
            "LOCATION": "ciudad localidad población municipio",
        },
        holders="""
            cuenta cliente pedido factura contrato póliza socio expediente reserva referencia
            paciente empleado envío seguimiento serie""",
        number_words="número núm nº código",
        assigning="es era",
        linking="es era son el la mi su termina terminada acaba acabada en",
        roles="cliente paciente remitente destinatario firmado fdo contacto nombre titular",
        titles="sr sra srta señor señora señorita don doña dra",
        introductions="me_llamo se_llama mi_nombre_es su_nombre_es mi_apellido_es",
        greetings="hola estimado estimada querido querida gracias soy",
        sign_offs="saludo saludos saludos_cordiales atentamente cordialmente abrazo besos gracias",
        mail_headers="de para",
        requests="por_favor dígame indique necesito cuál_es",
        fillers="eh em este pues bueno guion",
        replies="sí claro vale perdón por_qué qué cómo gracias un_momento yo soy",
        spelling="de como",
        numbers=_NUMBERS,
        repeats={"doble": 2},
        at="arroba",
        dot="punto",
        other_symbols="guion_bajo guion",
    ),
    calendar=Calendar(
        months=(
            *("enero ene", "febrero feb", "marzo mar", "abril abr", "mayo may", "junio jun"),
            *("julio jul", "agosto ago", "septiembre sep sept setiembre", "octubre oct"),
            *("noviembre nov", "diciembre dic"),
        ),
        date_format="{day} de {month} de {year}",
        weekdays="lunes martes miércoles jueves viernes sábado domingo",
        joining="de del",
        ordinals="o",
        before_times="a_las a_la sobre_las",
        before_ages="edad edad_de",
        after_ages="años_de_edad",
        periods=("días día", "semanas semana", "meses mes", "años año"),
    ),
)

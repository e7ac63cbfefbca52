"""Portuguese."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    zero um dois três quatro cinco seis sete oito nove dez onze doze treze catorze quinze
    dezesseis dezessete dezoito dezenove""")
_TENS = str.split("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa")
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: f"{tens}0" for tens, word in enumerate(_TENS, 2)},
    **{f"{w}_e_{_SMALL[n]}": f"{tens}{n}" for tens, w in enumerate(_TENS, 2) for n in range(1, 10)},
    "meia": "6",
}

LANGUAGE = Language(
    code="pt",
    name="Portuguese",
    locale="pt_BR",
    phone_regions=("BR", "PT"),
    own_cues=Cues(
        labels={
            "NAME": "nome nome_completo sobrenome apelido titular como_se_chama",
            "USERNAME": "nome_de_usuário usuário utilizador",
            "PASSWORD": "senha palavra_passe",
            "PIN": "código_de_segurança código_de_verificação",
            "NATIONAL_ID": "cpf cnpj rg cnh nif cartão_de_cidadão passaporte",
            "CARD": "cartão cartão_de_crédito",
            "PHONE": "telefone celular telemóvel",
            "PLATE": "placa matrícula",
            "POSTCODE": "cep código_postal",
            "DATE": "data_de_nascimento nascimento validade",
            "AGE": "idade quantos_anos",
            "ADDRESS": "endereço morada",
            "LOCATION": "cidade localidade naturalidade",
        },
        holders="""
            conta cliente pedido encomenda fatura contrato apólice processo protocolo reserva
            referência paciente utente rastreio série""",
        number_words="número nº código",
        assigning="é era",
        linking="é era o a meu minha termina terminado final em",
        roles="cliente paciente remetente destinatário assinado contato nome",
        titles="sr sra senhor senhora dona dra doutor doutora",
        introductions="me_chamo chamo_me se_chama meu_nome_é seu_nome_é",
        greetings="olá oi prezado prezada caro cara obrigado obrigada",
        sign_offs="atenciosamente cumprimentos abraço abraços beijos att obrigado obrigada",
        mail_headers="de para",
        requests="por_favor informe qual_é",
        fillers="hum né então tipo traço",
        replies="sim não claro desculpe por_que como obrigado obrigada um_momento eu",
        spelling="de",
        numbers=_NUMBERS,
        at="arroba",
        dot="ponto",
        other_symbols="traço hífen",
    ),
    calendar=Calendar(
        months=(
            *("janeiro jan", "fevereiro fev", "março mar", "abril abr", "maio mai", "junho jun"),
            *("julho jul", "agosto ago", "setembro set", "outubro out", "novembro nov"),
            "dezembro dez",
        ),
        date_format="{day} de {month} de {year}",
        weekdays="segunda_feira terça_feira quarta_feira quinta_feira sexta_feira sábado domingo",
        joining="de",
        ordinals="o",
        after_times="h horas",
        before_ages="idade idade_de",
        after_ages="anos_de_idade",
        periods=("dias dia", "semanas semana", "meses mês", "anos ano"),
    ),
)

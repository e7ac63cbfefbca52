"""English. Its dates, times and addresses have a grammar of their own in `pii.rules`."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""")
_TENS = dict(enumerate(str.split("twenty thirty forty fifty sixty seventy eighty ninety"), 2))
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: f"{tens}0" for tens, word in _TENS.items()},
    **{f"{word}_{_SMALL[n]}": f"{tens}{n}" for tens, word in _TENS.items() for n in range(1, 10)},
    **{"oh": "0", "o": "0", "nought": "0", "niner": "9", "hundred": "00", "thousand": "000"},
}

LANGUAGE = Language(
    code="en",
    name="English",
    own_cues=Cues(
        labels={
            "NAME": """
                name surname forename given given_name family_name first_name middle_name last_name
                full_name maiden_name fname lname card_holder account_holder
                who_am_i_speaking who_am_i_talking who's_calling who_is_calling""",
            "USERNAME": """
                user_name user_id login logon screen_name gamer_tag nick_name handle skype
                discord""",
            "PASSWORD": """
                password passwd passphrase passcode pass_word pwd pw pswd psk pre_shared_key
                wi_fi_key wi_fi_code wpa_key wpa2_key network_key""",
            "SECRET": """
                api_key access_key secret_key client_secret secret token bearer cookie
                session_id""",
            "PIN": """
                pin cvv cvv2 cvc cvc2 otp passcode security_code verification_code access_code
                door_code gate_code alarm_code one_time_code 2fa_code sms_code
                digits_on_the_back code_on_the_back number_on_the_back code_you_sent code_they_sent
                code_you_texted code_they_texted three_digits 3_digits three_digit_code
                3_digit_code""",
            "NATIONAL_ID": """
                ssn social_security national_insurance nino nhs passport national_id identity_card
                id_card tax_id tax_file tin itin driver's_licence driver's_license drivers_licence
                drivers_license driver_licence driver_license driving_licence driving_license
                aadhaar""",
            "CARD": "card visa mastercard amex last_four last_four_digits last_4 last_4_digits",
            "PHONE": "phone telephone tel mobile cell fax whatsapp ext extension area_code",
            "PLATE": """
                plate plates number_plate car_reg car_registration vehicle_reg vehicle_registration
                reg rego""",
            "POSTCODE": "zip zip_code post_code postal_code",
            "ID": """
                mrn npi vin imei iban bban bic swift aba bsb ifsc sort_code uuid pnr vat ein
                house_number""",
            "DATE": """
                dob date_of_birth birth_date birthday born expiry exp expiry_date expiration
                expiration_date expires""",
            "AGE": "age how_old",
            "EMAIL": "email e_mail email_address",
            "ADDRESS": "address street",
            "LOCATION": "city town hometown county country place_of_birth",
        },
        holders="""
            account acct a/c customer cust client member membership subscriber student pupil
            employee emp staff patient user policy claim case file application order invoice booking
            reservation confirmation tracking ticket transaction loan contract licence license
            permit certificate serial device badge card routing reference ref registration enrolment
            enrollment matriculation medical_record health_plan beneficiary insurance medicare
            medicaid record chart docket vehicle loyalty frequent_flyer id identifier
            identification""",
        number_words="number num no nr nbr id code identifier ref reference",
        assigning="is was is_now is_still was_still",
        linking="""
            is was are be being reads of as to it it's that's would should now still set changed
            reset ends ending in with the me my your his her new""",
        roles="""
            patient customer client applicant employee tenant holder signed signature attn attention
            contact author cc from to name given""",
        titles="mr mrs ms mx miss dr prof professor sir dame rev sgt capt mme mlle herr frau",
        word_names="""
            amber angel art ash autumn basil bill bob brook bud buddy candy carol chance chase
            chip chuck clay cliff crystal daisy dale dawn dean destiny don drew earl faith fern
            flora frank gene ginger glen grace grant guy harmony hazel heather holly hope hunter
            iris ivy jack jade jay joy june lance lily mark max may melody miles misty nick olive
            pat patience pearl penny poppy ray reed rich river rob robin rod rose ruby rusty sandy
            sky sue summer sunny victor violet wade will willow""",
        introductions=" ".join(
            f"{whose}_{name}{verb}"
            for whose in ("my", "his", "her", "first", "last", "full", "maiden")
            for name in ("name", "surname")
            for verb in ("_is", "_was", "'s")
        ),
        greetings="dear hi hello hey thanks named",
        sign_offs="""
            best all_the_best regards rgds br sincerely faithfully yours yours_truly cheers thanks
            thanks_again thanks_so_much thanks_a_lot thanks_in_advance thank_you thx ta wishes
            warmly respectfully v/r cordially love take_care talk_soon speak_soon gratefully
            xoxo""",
        mail_headers="from to cc bcc reply_to sender",
        requests="""
            please tell_me give_me confirm need spell provide what's what_is what_was can_i could_i
            may_i can_you could_you and_your :_and_the""",
        fillers="""
            um umm uh uhh uhm er erm ah hmm mm mhm mm_hmm uh_huh like then and_then dash hyphen
            sorry you_know i_mean let_me_see let's_see hang_on hold_on okay ok yeah""",
        replies="""
            yes yeah yep sure ok okay certainly of_course right well so oh no nope not why what
            pardon thanks thank_you hello hi wait hold just one_moment i i'm i'll this which same
            unknown none""",
        spelling="as_in as for like",
        numbers=_NUMBERS,
        repeats={"double": 2, "triple": 3, "treble": 3},
        at="at",
        dot="dot",
        other_symbols="underscore dash hyphen",
    ),
    calendar=Calendar(
        months=(
            *("January Jan", "February Feb", "March Mar", "April Apr", "May", "June Jun"),
            *("July Jul", "August Aug", "September Sep Sept", "October Oct", "November Nov"),
            "December Dec",
        ),
        date_format="{month} {day}, {year}",
        day_first=False,
        joining="of the",
        ordinals="st nd rd th",
        periods=("days", "weeks", "months", "years"),
    ),
)

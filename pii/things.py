"""Products and medical terms that detectors take for people or places."""

# Hardly anyone is called by one of these.
PRODUCTS = """
    acer adidas adobe airbnb airpods airtable airtag aliexpress amex android ansible asus audible
    autocad azure bitbucket bitcoin bitlocker bixby blackberry bluetooth bose breville canva
    chatgpt chromebook chromecast cloudflare coinbase corolla cortana deliveroo docker docusign
    doordash dropbox duolingo ebay ethereum ethernet etsy excel expedia facebook facetime figma
    firefox firestick fitbit fortnite garmin github gitlab gmail godaddy google gopro grafana
    grammarly grubhub hotmail huawei hubspot hulu icloud ikea imac imessage instacart instagram
    ios ipad iphone ipod itunes javascript jira keurig kindle kitchenaid klarna kubectl
    kubernetes lenovo linkedin linksys linux logitech lyft macbook macos mailchimp mastercard
    microsoft minecraft mongodb monzo motorola mysql nespresso netflix netgear nginx nikon
    nintendo nvidia okta onedrive onenote oneplus outlook panasonic paypal peloton photoshop
    pinterest pixel playstation postgres postgresql powerpoint powershell prius quickbooks reddit
    redis revolut roblox roku roomba salesforce samsung sennheiser sharepoint shopify skype
    snapchat sonos spotify squarespace stripe thinkpad tiktok tomtom toshiba trello turbotax
    twilio twitter typescript uber ubuntu venmo verizon visa vitamix vodafone walmart whatsapp
    wifi wii wikipedia wordpress xbox xero xiaomi youtube zelle zendesk zoom"""
# The brands of widely prescribed medicines.
MEDICINES = """
    abilify adderall advair advil aleve ambien ativan augmentin benadryl botox calpol celebrex
    cialis cipro claritin concerta coumadin crestor cymbalta depakote dupixent effexor eliquis
    enbrel entresto epipen farxiga flomax flonase humalog humira imodium januvia jardiance keflex
    keppra keytruda klonopin lamictal lantus lasix lexapro lipitor lyrica motrin mounjaro
    neurontin nexium norvasc nurofen oxycontin ozempic panadol paxil paxlovid percocet plavix
    prilosec prozac ritalin seroquel sinemet singulair symbicort synthroid tamiflu trulicity
    tylenol valium ventolin viagra vicodin voltaren vyvanse wegovy wellbutrin xanax xarelto
    zantac zocor zofran zoloft zyrtec"""
# People or places are called by these too, so the words around one must show it to be a thing.
NAMESAKES = """
    alexa amazon asana audi bosch canon cassandra chevrolet cisco claude dell django dyson echo
    ferrari ford gemini honda hoover hyundai java jenkins kafka kia lexus mazda mercedes miele
    nike nissan nokia norton philips pip porsche python ruby safari siemens siri slack sony
    subaru suzuki tesla toyota volvo yamaha"""

# Each term, and the eponyms that stand before it.
EPONYMS = {
    "disease": """
        addison alzheimer batten behcet bowen bright buerger castleman chagas charcot-marie-tooth
        creutzfeldt-jakob crohn cushing dupuytren fabry gaucher graves hansen hashimoto hirschsprung
        hodgkin huntington kawasaki lyme meniere niemann-pick osgood-schlatter paget parkinson
        perthes peyronie pick pompe raynaud still tay-sachs whipple willebrand wilson""",
    "syndrome": """
        alport angelman asperger brugada budd-chiari conn cushing down dravet edwards ehlers-danlos
        gilbert goodpasture guillain-barre horner klinefelter korsakoff lynch marfan munchausen
        noonan patau prader-willi raynaud rett reye sjogren stevens-johnson stockholm tourette
        turner williams wolff-parkinson-white zollinger-ellison""",
    "lymphoma sarcoma tumour tumor": "burkitt ewing hodgkin kaposi non-hodgkin wilms",
    "palsy dystrophy ataxia": "becker bell duchenne erb friedreich",
    "thyroiditis encephalopathy aphasia": "broca hashimoto wernicke",
    "oesophagus esophagus cyst neuroma contracture": "baker barrett bartholin dupuytren morton",
    "tendon fracture phenomenon contractions": "achilles braxton-hicks colles raynaud",
    "virus fever": "ebola epstein-barr lassa marburg west_nile zika",
    "catheter drain": "broviac foley hickman jackson-pratt penrose swan-ganz",
    "scale score criteria index": """
        apgar barthel beck bishop braden bristol child-pugh epworth framingham glasgow gleason
        hamilton karnofsky likert morse rankin richter tanner wells""",
    "sign reflex manoeuvre maneuver position": """
        babinski brudzinski epley fowler heimlich homans kernig moro murphy romberg tinel
        trendelenburg valsalva""",
    "monitor smear stain ultrasound": "doppler gram holter pap",
    "procedure surgery fundoplication": "hartmann mohs nissen whipple",
}

"""Products and medical terms that detectors take for people or places."""

# Hardly anyone is called by one of these.
PRODUCTS = """
    acer adidas adobe afterpay airbnb airplay airpods airtable airtag aliexpress altima amex
    android ansible asus audible autocad avast azure binance bitbucket bitcoin bitlocker
    bitwarden bixby blackberry bluetooth bose breville camry canva carplay cashapp centos chatgpt
    chromebook chromecast citrix cloudflare coinbase comcast copilot corolla corsair cortana
    costco cuisinart debian deezer deliveroo delonghi deskjet docker docusign doordash dropbox
    duolingo easyjet ebay ecobee elantra elasticsearch electrolux epson ethereum ethernet etsy
    excel expedia facebook facetime figma firefox firestick firetv fitbit fortnite freebox
    frigidaire fritzbox garageband garmin geforce github gitlab gmail godaddy golang google gopro
    gradle grafana grammarly grubhub gunicorn haproxy hbo heroku highlander hisense homekit
    homepod hotmail huawei hubspot hulu icloud ideapad ikea imac imessage imovie inspiron
    instacart instagram intel intellij intuit ios ipad iphone ipod irobot itunes javascript jetta
    jira keurig kindle kitchenaid klarna kobo kotlin kubectl kubernetes laserjet lastpass lego
    lenovo linkedin linksys linux livebox logitech lufthansa lyft macbook macos mailchimp mariadb
    mastercard maytag microsoft minecraft mongodb monzo motorola mysql nespresso netflix netgear
    netsuite nginx nikon nintendo nodejs nordvpn npm numpy nutribullet nvidia officejet okta
    onedrive onenote oneplus oura outlook panasonic passat paypal peloton peugeot photoshop
    pinterest pixel pixma plaid playstation plex postgres postgresql powerpoint powershell prius
    pytorch quickbooks rabbitmq radeon razer reddit redis revolut robinhood roblox roborock roku
    roomba ryanair ryzen salesforce samsung sandisk seagate sennheiser sentra servicenow
    sharepoint shopify sku skype snapchat sonicare sonos sportage spotify sqlite squarespace
    starbucks steelseries stripe synology tableau telegram temu tensorflow terraform thinkpad
    tiktok tomcat tomtom toshiba trello turbotax twilio twitch twitter typescript uber ubiquiti
    ubuntu venmo vercel verizon viber visa vitamix vizio vmware vodafone volkswagen vscode
    walmart wayfair webex webpack wechat whatsapp whirlpool wifi wii wikipedia wordpress workday
    wrangler wyze xbox xcode xero xfinity xiaomi xps youtube zalando zelle zenbook zendesk zillow
    zoom"""
ACRONYMS = "API DNS IP PDF SIM SMS URL USB VPN"  # in capitals only: Ip and Sim are surnames
# Widely prescribed medicines, and their brands.
MEDICINES = """
    abilify acetaminophen adderall advair advil albuterol aleve allopurinol alprazolam ambien
    amlodipine amoxicillin apixaban aspirin atenolol ativan atorvastatin augmentin azithromycin
    benadryl botox bupropion calpol captopril celebrex cialis cipro citalopram claritin
    clonazepam clopidogrel codeine concerta coumadin crestor cymbalta depakote diazepam digoxin
    doxycycline duloxetine dupixent effexor eliquis enbrel entresto epipen escitalopram farxiga
    flomax flonase fluoxetine furosemide gabapentin heparin humalog humira hydrochlorothiazide
    ibuprofen imodium insulin januvia jardiance keflex keppra keytruda klonopin lamictal lantus
    lasix levothyroxine lexapro lipitor lisinopril lorazepam losartan lyrica metformin
    methotrexate metoprolol morphine motrin mounjaro naproxen neurontin nexium norvasc nurofen
    omeprazole oxycodone oxycontin ozempic panadol pantoprazole paracetamol paxil paxlovid
    penicillin percocet plavix prednisolone prednisone pregabalin prilosec propranolol prozac
    quetiapine ramipril ritalin rosuvastatin salbutamol seroquel sertraline simvastatin sinemet
    singulair symbicort synthroid tamiflu tamsulosin tramadol trazodone trulicity tylenol valium
    venlafaxine ventolin viagra vicodin voltaren vyvanse warfarin wegovy wellbutrin xanax xarelto
    zantac zocor zofran zoloft zyrtec"""
# People or places are called by these too, so the words around one must show it to be a thing.
NAMESAKES = """
    alexa amazon anker apache arlo asana audi belkin bing bosch brave brother buick canon casio
    cassandra chevrolet chevy cisco claude dell dewalt django dodge dyson echo edge eero ferrari
    ford gemini hilti honda hoover hyundai java jeep jenkins juniper kafka kaspersky kenmore kia
    lexus makita mazda mcafee mercedes miele nest nike ninja nissan nokia norton oracle perl
    philips pip porsche python renault ring rolex ruby rust ryobi safari shark shein siemens
    silverado siri skoda slack sony subaru suzuki swift tesla toyota traeger volvo yamaha"""

# Each term, and the eponyms that stand before it.
EPONYMS = {
    "disease": """
        addison alzheimer batten behcet bowen bright buerger castleman chagas charcot-marie-tooth
        creutzfeldt-jakob crohn cushing dupuytren fabry gaucher graves hansen hashimoto hirschsprung
        hodgkin huntington kawasaki kienbock legg-calve-perthes lou_gehrig lyme meniere
        niemann-pick osgood-schlatter paget parkinson perthes peyronie pick pompe raynaud still
        tay-sachs von_willebrand whipple willebrand wilson""",
    "syndrome": """
        alport angelman asperger brugada budd-chiari conn cushing down dravet edwards ehlers-danlos
        gilbert goodpasture guillain-barre horner klinefelter korsakoff lynch marfan munchausen
        noonan patau prader-willi raynaud rett reye sjogren stevens-johnson stockholm tourette
        gilles_de_la_tourette asherman cotard dandy-walker kallmann li-fraumeni ramsay_hunt sheehan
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
    "test": "coombs lachman mantoux mcmurray phalen rinne romberg schirmer snellen",
    "breathing respiration respirations": "biot cheyne-stokes kussmaul",
    "tenosynovitis tendinitis": "achilles de_quervain",
    "body_dementia body_disease bodies cells nodes": "heberden langerhans lewy purkinje",
    "chromosome staging spotted_fever": "ann_arbor philadelphia rocky_mountain",
    "diverticulum tear granulomatosis": "mallory-weiss meckel wegener zenker",
    "procedure surgery fundoplication": "hartmann mohs nissen whipple",
}

"""Products, medical terms and roles that detectors take for people or places."""

# Hardly anyone is called by one of these.
PRODUCTS = """
    acer adidas adobe afterpay airbnb airflow airplay airpods airtable airtag alienware
    aliexpress altima amex android angular ansible asana asus audible autocad avast azure babel
    binance bitbucket bitcoin bitlocker bitwarden bixby blackberry blackstone bluetooth bootstrap
    bose breville brita camry canva carplay cashapp celery centos chatgpt chevrolet chromebook
    chromecast citrix citroen cloudflare coinbase comcast confluence copilot corolla corsair
    cortana costco crockpot cuisinart datadog debian deezer deliveroo delonghi deskjet dewalt
    docker docusign doordash dropbox duolingo dynamodb easyjet ebay eclipse ecobee elantra
    elasticsearch electrolux epson eslint ethereum ethernet etsy eufy excel expedia facebook
    facetime fastapi fedora figma firebase firefox firestick firetv fitbit flask fortnite freebox
    frigidaire fritzbox galaxy garageband garmin geforce github gitlab gmail godaddy golang
    google gopro gradle grafana grammarly graphql grubhub gunicorn hadoop haier haproxy hbo
    heroku highlander hisense homebrew homekit homepod hotmail hotpoint huawei hubspot hulu
    husqvarna hyundai icloud ideapad ikea imac imessage imovie indesit inspiron instacart
    instagram intel intellij intuit ios ipad iphone ipod irobot itunes jabra javascript jbl jetta
    jira jupyter karcher keurig kibana kindle kitchenaid klarna kobo kotlin kubectl kubernetes
    laravel laserjet lastpass lego lenovo linkedin linksys linux livebox logitech lufthansa lyft
    macbook macos mailchimp mariadb mastercard matlab maven maytag memcached microsoft minecraft
    mitsubishi mongodb monzo motorola mysql nespresso netflix netgear netlify netsuite nginx
    nikon nintendo nodejs nokia nordvpn notion npm numpy nutribullet nvidia officejet okta
    onedrive onenote oneplus oura outlook panasonic pandas passat paypal peloton peugeot
    photoshop pinterest pixel pixma plaid playstation plex postgres postgresql powerpoint
    powershell prius pycharm pytest python pytorch quickbooks rabbitmq radeon razer react reddit
    redis revolut robinhood roblox roborock roku roomba ryanair ryobi ryzen safari salesforce
    samsung sandisk seagate sennheiser sentra sentry servicenow sharepoint shein shopify siemens
    silverado sku skype smeg snapchat snowflake sodastream sonicare sonos splunk sportage spotify
    sqlite squarespace starbucks steelseries stripe supabase svelte synology tableau tefal
    telegram temu tensorflow terraform thermomix thinkpad thunderbird tiktok tomcat tomtom
    toshiba trello tupperware turbotax twilio twitch twitter typescript uber ubiquiti ubuntu
    venmo vercel verizon viber visa vitamix vizio vmware vodafone volkswagen vscode walmart
    wayfair webex webpack wechat whatsapp whirlpool wifi wii wikipedia wordpress workday wrangler
    wyze xbox xcode xero xerox xfinity xiaomi xps yeti youtube zalando zanussi zapier zelle
    zenbook zendesk zillow zoom"""
PROGRAMS = """
    aws az chmod chown cqlsh curl echo gcloud git grep helm htpasswd keytool ldapsearch mkdir
    mongodump mongosh mysqladmin mysqldump openssl pg_dump psql redis-cli rsync scp sftp smbclient
    sqlcmd sqlplus ssh sshpass sudo wget"""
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
# Germs and parasites, which are written with a capital.
GERMS = """
    aspergillus bartonella bordetella borrelia brucella campylobacter chlamydia clostridium
    cryptosporidium escherichia giardia haemophilus klebsiella legionella listeria mycobacterium
    mycoplasma neisseria norovirus plasmodium pseudomonas rickettsia salmonella serratia shigella
    toxoplasma yersinia"""
# What a writer calls a relative. They take a capital, and name nobody.
RELATIVES = "dad daddy father granddad grandma grandpa granny mom mommy mother mum mummy"
# What forms, contracts and notes call a person in place of a name. None is a common surname.
ROLES = """
    accountant admin administrator adviser advisor agent analyst appellant appellee applicant
    assignee assistant attorney auditor aunt beneficiary billing borrower boyfriend buyer caller
    candidate caregiver carer caseworker cashier claimant client clinician coach colleague
    complainant consultant contractor coordinator counsel counsellor counselor courier coworker
    creditor customer daughter debtor defendant dentist developer director dispatch dispatcher
    doctor employee employer engineer executor girlfriend grandfather grandmother grantee grantor
    guarantor guardian helpdesk husband inspector instructor insurer interviewee interviewer
    landlady landlord lender lessee lessor licensee licensor manager member midwife moderator
    mortgagee neighbor neighbour officer operator paramedic participant passenger patient payee
    payer payroll petitioner pharmacist physician physio plaintiff policyholder prosecutor
    provider purchaser reception receptionist recipient recruiter reporter requester resident
    respondent reviewer sender solicitor spouse student subcontractor subscriber subtenant
    supervisor supplier support surgeon sysadmin teacher technician tenant therapist trustee
    uncle user vendor visitor volunteer webmaster wife witness"""
# People or places are called by these too, so the words around one must show that it is a product.
NAMESAKES = """
    alexa amazon anker apache arlo audi belkin bing bosch brave brother buick canon casio
    cassandra chevy cisco claude dell django dodge dyson echo edge eero ferrari ford gemini hilti
    honda hoover java jeep jenkins juniper kafka kaspersky kenmore kia lexus makita mazda mcafee
    mercedes miele nest nike ninja nissan norton oracle perl philips pip porsche renault ring
    rolex ruby rust shark siri skoda slack sony subaru suzuki swift tesla toyota traeger volvo
    yamaha"""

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

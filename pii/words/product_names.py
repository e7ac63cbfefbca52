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
    aws az chmod chown chpasswd cmdkey cqlsh curl echo gcloud git gpg grep gzip helm htpasswd
    keytool ldapsearch lftp mkdir mongodump mongoimport mongorestore mongosh mosquitto_pub
    mosquitto_sub mysqladmin mysqldump nmcli openssl pg_dump pg_restore psexec psql rclone rdesktop
    redis-cli rsync scp sftp smbclient snmpwalk sqlcmd sqlplus ssh sshpass sudo svn systemctl unzip
    wget xfreerdp"""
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
RELATIVES = """
    auntie aunty dad daddy father granddad grandad grandma grandpa granny hubby mom mommy mother mum
    mummy stepdad stepmom stepmum"""
# What forms, contracts and notes call a person in place of a name. None is a common surname.
ROLES = """
    accountant accounting accounts accused adjuster admin administrator admissions adult adviser
    advisor agent analyst appellant appellee applicant appraiser apprentice arbitrator architect
    assessor assignee assistant athlete attendee attending attorney auditor aunt barista barrister
    bartender beneficiary bidder billing bookkeeper borrower boyfriend broker builder buyer
    bystander caller candidate cardholder cardiology caregiver carer caretaker caseworker cashier
    chair chairman chairperson chauffeur chef claimant claims cleaner client clinician co-signer
    coach colleague collections committee complainant compliance concierge consignee consignor
    consultant contractor coordinator counsel counsellor counselor courier coworker creditor
    custodian customer daughter debtor deceased decedent defendant dentist depositor deputy
    detective developer dietitian director dispatch dispatcher doctor donor editor electrician
    employee employer engineer engineering examiner executor expert facilities fiance fiancee
    finance founder franchisee franchisor girlfriend grandchild granddaughter grandfather
    grandmother grandparent grandson grantee grantor guarantor guardian headteacher heir helpdesk
    homeowner hostess housekeeper housekeeping housemate husband inspector instructor insured
    insurer intern interviewee interviewer janitor juror landlady landlord learner legal lender
    lessee lessor licensee licensor lifeguard locksmith logistics magistrate maintainer maintenance
    management manager marketing mechanic mediator member mentee midwife moderator mortgagee
    mortgagor neighbor neighbour nephew neurology newborn niece notary obligor occupant offender
    officer oncology operations operator optician organiser organizer owner paralegal paramedic
    participant partner passenger pathology patient payee payer payroll pedestrian petitioner
    pharmacist pharmacy physician physio plaintiff plumber policyholder postman practitioner
    prescriber principal procurement professor prosecutor provider pupil purchaser purchasing
    radiology realtor reception receptionist recipient recruiter referee registrar relative renter
    reporter representative requester resident respondent retailer retention returns reviewer
    roommate secretary security sender shipper shipping sibling solicitor sponsor spouse staff
    stepfather stepmother stepson student subcontractor subscriber subtenant supervisor supplier
    support surgeon surrogate suspect sysadmin teacher team technician tenant testator therapist
    toddler trainee trainer transferee treasurer triage trustee tutor umpire uncle underwriter user
    vendor vet victim visitor volunteer waiter waitress warehouse webmaster widow wife witness
    worker"""
# These are surnames too, so one is a role only in a text that calls another party by its role.
ROLES_OR_SURNAMES = """
    author bailiff banker boss bride brother captain carrier chaplain child clerk cousin crew dealer
    doc driver guest host judge lawyer mentor nanny nurse parent patron pilot player sales seller
    sister speaker valet"""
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
        hamilton karnofsky likert mallampati morse rankin richter tanner wells""",
    "sign reflex manoeuvre maneuver position": """
        babinski brudzinski chvostek epley fowler heimlich hoffmann homans kernig lhermitte mcburney
        moro murphy romberg rovsing tinel trendelenburg trousseau valsalva""",
    "monitor smear stain ultrasound": "doppler gram holter pap",
    "test": """
        coombs dix-hallpike lachman mantoux mcmurray neer phalen rinne romberg schirmer
        snellen spurling""",
    "breathing respiration respirations": "biot cheyne-stokes kussmaul",
    "tenosynovitis tendinitis": "achilles de_quervain",
    "body_dementia body_disease bodies cells nodes": "heberden langerhans lewy purkinje",
    "chromosome staging spotted_fever": "ann_arbor philadelphia rocky_mountain",
    "diverticulum tear granulomatosis": "mallory-weiss meckel wegener zenker",
    "procedure surgery fundoplication": "hartmann mohs nissen whipple",
}

"""Kinds that users of other tools report. What must go is in ⟦ ⟧. The cases are invented."""

import pytest

from tests.pii.kit import check_masks

KINDS = {
    "passphrases": [
        "my passphrase is ⟦correct otter battery window⟧ but the vault stays shut",
        "Passphrase: ⟦the cat sat on my best hat⟧. It worked before.",
        "The password is ⟦yellow tractor paper kite⟧ and nothing happens.",
        "The seed phrase I wrote down was ⟦gentle mango harbor quilt⟧, I think.",
        "The network key is '⟦open the pod doors⟧' on the label.",
        "restored with ⟦legal winner thank year wave sausage worth useful "
        "legal winner thank yellow⟧ and it is empty",
        "«1». ⟦cactus 2. dolphin 3. ember 4. fossil 5. giraffe 6. hammer 7. ivory "
        "8. jungle 9. kitten 10. lemon 11. marble 12. napkin⟧",
        "I changed my passphrase to ⟦winter garden brass owl⟧ and forgot.",
        "I typed my recovery words (⟦cable frost lunar spoon⟧) into the wrong site.",
        "Our wifi password is ⟦sunny side up⟧ and the guests cannot join.",
        "I need a passphrase to unlock the disk, and the password is eight characters long.",
        "My passphrase is not accepted by the new laptop.",
        "The recovery phrase was stolen from my desk.",
        "My password is getting rejected every single time.",
        "The password is correct but the page reloads.",
    ],
    "commands": [
        "curl -s --user ⟦ci:plainword⟧ -X POST «localhost» returns 403",
        "curl -su '⟦bot:two words⟧' «localhost» hangs",
        "mysqldump -h db -u «root» -p⟦sunflower⟧ shop stops halfway",
        "mysql -u root -p shop asks me again",
        "sshpass -p '⟦lazy river⟧' scp dump «backup@db1»:/tmp fails",
        "redis-cli -h cache -a ⟦marigold⟧ ping times out",
        "PGPASSWORD=⟦teapot⟧ psql -p 5432 is refused",
        "export DB_PASS=⟦lantern⟧ has no effect",
        "az login --service-principal -u app -p ⟦Quiet.Meadow⟧ fails",
        "ldapsearch -x -w ⟦winter⟧ returns nothing",
        "sqlplus ⟦scott/tiger@orcl⟧ hangs",
        "Server=db;Uid=«sa»;Pwd=⟦bluebell⟧«;Encrypt=true» is refused",
        "the DSN «app»:⟦walnut⟧«@tcp»(db:3306)/shop fails",
        "CREATE USER app IDENTIFIED BY '⟦pumpkin⟧'; gives an error",
        "echo ⟦daffodil⟧ | docker login --password-stdin fails",
        "keytool -list -storepass ⟦changeit⟧ prints nothing",
        "Each file is identified by the sort_key=name option.",
        "ssh -p 2222 build and mkdir -p cache both work",
    ],
    "passwords_apart": [
        "I forgot my password. I think it used to be ⟦pancake42⟧ or so.",
        "The password that the desk gave me for the guest network, ⟦Sunny!side⟧, has expired.",
        "⟦tulipfield9⟧ is my old password.",
        "For the password I tried ⟦greenlanternfish⟧ twice.",
        "pwd on the router, if I remember right, is ⟦Blue$ky⟧",
        "For the admin account the password has always been ⟦Rosebud⟧ until now.",
        "**Security** Keep your **Password** secret.",
        "The password page on Windows10 wants 2FA and a 12-character minimum!",
    ],
    "health_records": [
        "PID|1||⟦7731⟧^^^«HOSP»^MR||⟦LONG^SKY^J⟧||⟦19800102⟧|M\rNK1|1|⟦YOUNG^HOPE⟧|MTH^«Mother»",
        "PV1|1|I|3W||||⟦1234^GREEN^WILL⟧|||MED",
        "PID|1|⟦55⟧|⟦PAGE^JOY⟧||",
        "OBX|1|NM|GLU||98|mg/dL",
        '{"name":[{"use":"official","text":"⟦Summer Day⟧"}],"gender":"female"}',
        'It rejects {"family": "⟦Long⟧", "given": ["⟦Will⟧", "⟦Chance⟧"]} as invalid.',
        '{"subject":{"reference":"Patient/7","display":"⟦Joy Summer⟧"},"code":{"display":"Fever"}}',
        '<name><family value="⟦Early⟧"/><given value="⟦May⟧"/></name>',
    ],
    "file_names": [
        "the upload of ⟦hope-baker⟧-resume.pdf fails",
        "cannot open scans/⟦oyelaran_folasade⟧_passport.png",
        "attached is «J»⟦Kowalczyk⟧_CV_final.docx",
        "see D:\\clients\\⟦TamsinOkoro⟧\\contract.pdf",
        "the upload of annual_report_final.pdf and price-list.xlsx fails",
    ],
    "spelled_addresses": [
        "write to ⟦tquillane at example.org⟧ today",
        "my email is ⟦hope at example.co.uk⟧, thanks",
        "it is ⟦bo dot okoro AT example DOT net⟧ now",
        "mail ⟦rose at example period org⟧ please",
        "contact: ⟦zorvex at mail dot example dot org⟧",
        "I looked at ⟦example.org⟧ for help",
    ],
    "clinical": [
        "BP 142/91, HR 88, RR 18. PMH of CAD s/p CABG, Hx of MI and TIA. On ASA and HCTZ.",
        "Labs: Na 131, K 5.2, Cl 99, plt 250000, WBC 11200. Pain 10/10.",
        "Pt has a Foley in place, Babinski negative, MMSE 24/30, vision 20/40.",
        "Patient sent from ED to OR, then PACU. LAD stent. Follow up in ⟦Detroit, MI⟧.",
        "⟦Dr Foley⟧ saw the patient on ⟦10/12⟧, BP 120/80.",
        "We ship to ⟦MI⟧ only.",
    ],
    "quantities": [
        "The import stops at 2500000 records and uses 16384 MB.",
        "We sold 2019 copies, and 48213 visitors came.",
        "About 12500 customers waited, and it costs 14999.",
        "The limit is 65535 and the file has 1 250 500 bytes.",
        "It timed out after 120500 ms on a total of 73125.",
        "The ⟦2019⟧ records of account ⟦48213⟧ are missing, so call ⟦5550142⟧.",
    ],
    "roles": [
        "Landlord told Guarantor that Lessee and Subtenant had left.",
        "Hi Admin, the Moderator and Helpdesk ignored me. Thanks, Applicant",
        "Plaintiff alleges that Defendant and Appellee misled Trustee.",
        "Caregiver says Grandmother fell, and Paramedic agreed.",
        "«Landlord» ⟦Okoro⟧ never replied.",
    ],
}


@pytest.mark.parametrize(
    "case",
    [pytest.param(case, id=f"{kind}-{n}") for kind in KINDS for n, case in enumerate(KINDS[kind])],
)
def test_what_identifies_goes_and_the_rest_stays(default, case):
    check_masks(default, case)

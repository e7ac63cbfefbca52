"""Clinical shorthand and readings, which look like places, codes and dates but identify nobody."""

import re
from collections.abc import Iterator

from pii.languages.language import Language
from pii.text.patterns import any_of, any_word
from pii.words.product_names import EPONYMS, MEDICINES

_FLAGS = re.VERBOSE | re.IGNORECASE
_SHORTHAND = any_of(
    """AAA Abd ABG ABX ACE ACL ACS ADHD ADL AF AFB AFib AG AICD AKA AKI ALP ALS ALT AMA AMS ANA ANC
    AP ARB ARDS ARF AS ASA ASD AST AV AVF AVM AVR BCx BG BID BiPAP BKA BLE BM BMI BMP BMT BNP BP BPD
    BPH BPM BPPV BRBPR BS BUE BUN CA CABG CAD CAP CBC CC CCB CCU CF CHB CHF CIWA CK CKD CLL CML CMP
    CMV CN CNS CO COPD CP CPAP CPR CRP CRT CSF CT CTA CTAB CTPA CV CVA CVAT CVC CVP CXR DAPT DBP DIC
    DJD DKA DM DNI DNR DOAC DOE DTR DTs DVT Dx EBL EBV ECG ECMO ECOG ED EEG EF EGD EKG EMG EMS ENT
    EOM EOMI ER ERCP ESR ESRD ETOH ETT FBC FEV FFP FHR FTN FTT FVC Fx GA GAD GBS GCS GERD GFR GI GIB
    GSW GTT GU HA HAP HBV HCC HCG HCTZ HCV HD HDL HEENT HFNC HFpEF HFrEF HIV HLD HPI HPV HR HSM HSV
    HTN Hx IBD IBS ICD ICH ICP ICU IDDM ILD IM INR IOP IPF ITP IUD IUGR IV IVC IVF IVIG JVD LA LAD
    LBBB LCx LDH LDL LFT LHC LLE LLL LLQ LMA LMP LMWH LOC LP LR LUE LUL LUQ LUSB LV LVAD LVEF LVH
    MAE MAP MCA MCL MCV MD MDD MDI MDS MGUS MI MICU MMSE MR MRI MRSA MS MSK MSSA MTX MVA MVC MVR NAD
    NC ND NG NGT NICU NIHSS NIV NKA NKDA NPO NS NSAID NSCLC NSR NSTEMI NSVD NSVT NT NTG NWB NYHA OA
    OB OCD OD OGTT OOB OR ORIF OS OSA OT OTC OU PA PACU PAD PCA PCI PCOS PCP PCR PD PDA PE PEA PEEP
    PEG PERRL PERRLA PET PFO PFT PICC PID PMH PNA PND PO POD PPI PRBC PRN PROM PSA PT Pt PTH PTSD
    PTT PTX PUD PVC PVD QD QHS QID QRS QTc RA RBBB RBC RCA RHC RLE RLL RLQ RML RN ROM ROS ROSC RR
    RRR RSI RSV RT RUE RUL RUQ RUSB RV RVR Rx SBO SBP SC SCC SCD SDH SEM SIADH SICU SIRS SL SLE
    SLP SLR SNF SOB SQ SSRI STEMI STI SVD SVT Sx TAH TAVR TB TBI TIA TID TKA TKR TMJ TPN TR
    Trop TSH TTE TTP TURP Tx UA UC UCx UE UO URI UTI VA VAP VB VBG VF Vitals VRE VS VSD VSS VT VTE
    Vanco WBAT WBC WNL WPW XRT"""
)
_MEASURED = any_of(
    """bp hr rr temp spo2 sats? o2 fio2 gcs na k cl co2 hco3 ca mg phos bun cr creat creatinine
    glucose glu wbc rbc hgb hb hct plts? platelets inr ptt ast alt alp crp esr bnp ck ldh psa tsh
    a1c hba1c ldl hdl egfr troponin lactate ferritin lipase cd4 viral_load pain strength power
    murmur grade score apgars? mmse moca vision acuity reflexes pulses gleason t fhr iop va ef
    fibrinogen albumin bilirubin bili dimer"""
)
_NUMBER = r"\d{1,7}(?:[.,]\d{1,3})?"
_READING = re.compile(
    rf"""\b {_MEASURED} (?:[ ](?:is|was|of|at|now|count|rated|level))?[ :=]{{1,3}}
         {_NUMBER} (?:[/-]\d{{1,3}})? (?![\w/-]|[ .]\d)
       | \b (?:ecog|rom|bg|wt|pulse) [ :=]{{1,3}} \d{{1,3}} (?![\w/-]|[ .]\d)
       | (?<![\w/]) \d\d?/(?:5|6|10) [ ] (?:pain|strength|power|murmur|systolic|[BLR][LU]E) \b
       | (?<![\w/.-]) (?:[89]\d|1\d\d|2[0-4]\d) / (?:[4-9]\d|1[0-3]\d) (?![\w/-])""",
    _FLAGS,
)
_WORD = re.compile(rf"\b{_SHORTHAND}(?:(?<=[A-Z]{{3}})s)?\b")
_GRADED = re.compile(rf"\b{_SHORTHAND} [IVX]{{1,4}}(?:-[IVX]{{1,4}})?\b")  # "NYHA III"
_SIGN = re.compile(
    rf"""\b (?: patient | pt | \d+[ ]?(?:mg|mcg|ml|mmhg|bpm) | history[ ]of | denies | [hscr]/[op]
             | diagnos\w+ | admitted[ ](?:with|for) | (?:had|no)[ ](?:an?[ ])?(?-i:MI|PE)
             | (?:has|had|known|tak(?:es|ing)|started) [ ] (?-i:{_SHORTHAND})
             | (?:stage|class|grade) [ ] (?-i:[IV]{{1,3}}[ABC]?|\d/\d) ) \b""",
    _FLAGS,
)
_MEDICINE = re.compile(rf"\b {any_of(MEDICINES)} \b", _FLAGS)
_EPONYM = any_of("Apgar Babinski Braden Coombs Doppler Foley Hickman Holter Homans Romberg")
_TESTS = " ".join(names for terms, names in EPONYMS.items() if re.match("sign|test", terms))
# "Murphy positive" may be a patient's result.
_TEST = rf"(?!murphy|fowler|hoffmann|moro) {any_word(_TESTS)}"
_RESULT = re.compile(
    rf"""\b {_TEST} (?:(?:,|[ ]and)[ ]{_TEST}){{0,3}} [ ] (?:nega|posi)tive \b (?![ ]for)
       | \b (?:no|negative|positive) [ ] {_TEST} (?=[,.;]|\Z)
       | \b (?-i: [cp]?T[0-4][a-c]?N[0-3x][a-c]?M[01x] ) \b""",
    _FLAGS,
)
# No list has every drug. One "takes" a person too, so there a dose or a route must follow.
_HOW_TAKEN = r"[ ](?:daily|nightly|weekly|po|iv|prn|[bt]id|q\d)\b"
_DRUG = r"(?-i:[A-Z][a-z]{3,14}) (?:[ ]\d{1,4}(?:[ ]?mc?g)?)?"
_PRESCRIBED = re.compile(
    rf"""\b (?: (?:takes|start(?:ed)?|continued?) (?=[ ]\w{{4,15}}(?:[ ]\d|{_HOW_TAKEN}))
            | restart(?:ed)? | (?:re)?start(?:ed)?[ ]on | discontinued? | meds: | allergic[ ]to )
         [ ] {_DRUG} (?:(?:,|,?[ ]and)[ ]{_DRUG}){{0,6}}
         (?=[.;\n]|\Z|{_HOW_TAKEN})""",
    _FLAGS,
)
# "Foley was seen today" is about a person.
_DEVICE_OR_TEST = re.compile(
    rf"""\b {any_of("a the no via has needs insert(?:ed)? removed? placed? positive negative")} [ ]
         {_EPONYM} \b
       | \b {_EPONYM} [ ] (?: \d | (?:(?:is|was)[ ])? {
        any_of("removed placed inserted in_place in_situ draining discontinued negative positive")
    }\b | show(?:s|ed)[ ](?:no|normal) )""",
    _FLAGS,
)


def find_shorthand(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """Only in a text with two signs of being clinical: elsewhere "MI" is Michigan."""
    found = [
        match
        for pattern in (_READING, _DEVICE_OR_TEST, _RESULT)
        for match in pattern.finditer(text)
    ]
    words = [] if text.isupper() else list(_WORD.finditer(text))
    graded = _GRADED.finditer(text) if words else ()
    # Two capitals may be a state or a person's initials, so they are no sign.
    signs = {word[0] for word in words if len(word[0]) > 2 or not word[0].isupper()}
    count = len(signs) + 2 * len(found) + len(_SIGN.findall(text))
    if count >= 2 or (count and _MEDICINE.search(text)):
        yield from (match.span() for match in (*found, *words, *graded))
        for drugs in _PRESCRIBED.finditer(text):
            names = re.compile("[A-Z][a-z]+").finditer(text, *drugs.span())
            yield from (name.span() for name in names if not language.lexicon.is_listed(name[0]))

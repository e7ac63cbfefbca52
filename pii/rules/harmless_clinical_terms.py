"""Clinical shorthand and readings, which look like places, codes and dates but identify nobody."""

import re
from collections.abc import Iterator

from pii.text.patterns import any_of

_FLAGS = re.VERBOSE | re.IGNORECASE
_SHORTHAND = any_of(
    """ABG ACE ACS ADL AF AFib AKI ALP ALS ALT AMA ANA ARDS ASA AST BID BMI BMP BNP BP BPH BUN
    CA CABG CAD CBC CHF CKD CMP CNS CO COPD CPAP CPR CRP CSF CT CVA CXR DM DNI DNR DOE DVT Dx
    ECG ED EEG EF EGD EKG EMS ENT EOMI ER ESR ESRD ETOH FBC Fx GA GCS GERD GFR GI GU HA HCTZ HDL
    HEENT HIV HLD HPI HR HTN Hx IBS ICU IM INR IV JVD LA LAD LBBB LDL LLE LLL LLQ LMP LOC LUE
    LUQ LV MAE MAP MD MI MRI MRSA MS NAD NC ND NG NKA NKDA NPO NSAID NSR NSTEMI NT OA OB OD OR
    OSA OT PA PACU PCI PCP PE PEG PERRLA PMH PNA PO POD PRN PSA PT PTSD PTT Pt QD QHS QID RA RBC
    RCA RLE RLL RLQ RN ROM ROS RR RRR RUE RUQ Rx SC SIRS SLE SOB STEMI Sx TB TIA TID TSH TTE Tx
    UA URI UTI VS VT WBC WNL Abd ANC BPM BS CCU CN CP CTA CTAB CV DKA DTR EOM FHR GBS HCG ICD ICP
    IOP IUD LFT LHC LP MCV MVA NICU NS NYHA OS OU PERRL PFT PICC PID PPI PTH PVD RHC RSV SBP SVT TPN
    Trop UO VA VF VSS"""
)
_MEASURED = any_of(
    """bp hr rr temp spo2 sats? o2 fio2 gcs na k cl co2 hco3 ca mg phos bun cr creat creatinine
    glucose glu wbc rbc hgb hb hct plts? platelets inr ptt ast alt alp crp esr bnp ck ldh psa tsh
    a1c hba1c ldl hdl egfr troponin lactate ferritin lipase cd4 viral_load pain strength power
    murmur grade score apgars? mmse moca vision acuity reflexes pulses gleason t fhr iop va ef"""
)
_NUMBER = r"\d{1,7}(?:[.,]\d{1,3})?"
_READING = re.compile(
    rf"""\b {_MEASURED} (?:[ ](?:is|was|of|at|now|count|rated|level))?[ :=]{{1,3}}
         {_NUMBER} (?:[/-]\d{{1,3}})? (?![\w/-]|[ .]\d)
       | (?<![\w/]) \d\d?/(?:5|6|10) [ ] (?:pain|strength|power|murmur|systolic) \b
       | (?<![\w/.-]) (?:[89]\d|1\d\d|2[0-4]\d) / (?:[4-9]\d|1[0-3]\d) (?![\w/-])""",
    _FLAGS,
)
_WORD = re.compile(rf"\b{_SHORTHAND}(?:(?<=[A-Z]{{3}})s)?\b")
_GRADED = re.compile(rf"\b{_SHORTHAND} [IVX]{{1,4}}(?:-[IVX]{{1,4}})?\b")  # "NYHA III"
_SIGN = re.compile(
    r"""\b (?: patient | pt | \d+[ ]?(?:mg|mcg|ml|mmhg|bpm) | history[ ]of | denies | [hscr]/[op]
             | diagnos\w+ | (?:had|no)[ ](?:an?[ ])?(?-i:MI|PE) ) \b""",
    _FLAGS,
)
_EPONYM = any_of("Apgar Babinski Braden Coombs Doppler Foley Hickman Holter Homans Romberg")
# "Foley was seen today" is about a person.
_DEVICE_OR_TEST = re.compile(
    rf"""\b {any_of("a the no via has needs insert(?:ed)? removed? placed? positive negative")} [ ]
         {_EPONYM} \b
       | \b {_EPONYM} [ ] (?: \d | (?:(?:is|was)[ ])? {
        any_of("removed placed inserted in_place in_situ draining discontinued negative positive")
    }\b | show(?:s|ed)[ ](?:no|normal) )""",
    _FLAGS,
)


def find_shorthand(text: str) -> Iterator[tuple[int, int]]:
    """Only in a text with two signs of being clinical: elsewhere "MI" is Michigan."""
    found = [match for pattern in (_READING, _DEVICE_OR_TEST) for match in pattern.finditer(text)]
    words = [] if text.isupper() else list(_WORD.finditer(text))
    graded = _GRADED.finditer(text) if words else ()
    # Two capitals may be a state or a person's initials, so they are no sign.
    signs = {word[0] for word in words if len(word[0]) > 2 or not word[0].isupper()}
    if len(signs) + 2 * len(found) + len(_SIGN.findall(text)) >= 2:
        yield from (match.span() for match in (*found, *words, *graded))

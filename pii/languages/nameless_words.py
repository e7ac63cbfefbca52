"""Labels and courtesies in scripts that no model reads, none of which is anyone's name.

Names are made of everyday words, so only such words as those of "my card number is ..., thanks"
are known to be none.
"""

import re
from collections.abc import Iterator

from pii.text.folding import OTHER_SCRIPT, fold

_WORDS = """
    我的 您的 你的 这是 這是 电话 電話 手机号 手機號 手机 手機 号码 號碼 卡号 卡號 银行卡 信用卡
    账号 帳號 账户 帳戶 身份证号 身份证 身分證 订单号 订单 訂單 邮箱 信箱 邮件 郵件 地址 网址 網址
    密码 密碼 验证码 生日 服务器 伺服器 联系 聯繫 聯絡 拨打 撥打 发送 访问 连接 登录 退款 确认 確認
    查询 处理 回复 无法 無法 错误 錯誤 谢谢 謝謝 你好 您好
    私の 番号 携帯 カード 口座 注文 メール アドレス 住所 パスワード 誕生日 サーバー エラー 連絡 接続
    返金 です でした ください お願いします ありがとうございます ありがとう こんにちは
    전화 번호 휴대폰 연락처 카드 계좌 주민 등록 주문 이메일 메일 주소 비밀 생일 서버 접속 오류 연락
    환불 확인 입니다 이에요 예요 에서 으로 주세요 해주세요 부탁드립니다 감사합니다 안녕하세요
    เบอร์ โทรศัพท์ โทร หมายเลข บัตร บัญชี อีเมล ที่อยู่ รหัสผ่าน ติดต่อ ขอบคุณ สวัสดี คือ ครับ ค่ะ"""
# These are written between spaces, and count only as whole words.
_WHOLE_WORDS = """
    мой моя мои это не на по адрес номер телефон телефона карта карты счёт счет заказ заказа почта
    пароль сервер ошибка работает позвоните пишите пожалуйста спасибо здравствуйте привет дякую
    το είναι μου δεν αριθμός τηλέφωνο κάρτα διεύθυνση παρακαλώ ευχαριστώ
    رقم رقمي هو البطاقة بطاقتي الهاتف هاتفي الحساب حسابي العنوان عنوان عنواني البريد شكرا
    מספר שלי הוא כרטיס טלפון כתובת בבקשה תודה
    मेरा नंबर फोन कार्ड खाता ईमेल है कृपया धन्यवाद"""
# A name can be spelled with these, so one counts only beside a word of the list.
_LEADING, _TRAILING = (
    "请 請 ご お 제 내",
    "是 为 為 到 我 は が を に の へ まで 은 는 이 가 을 를 로",
)
_IN_DATES = r"(?<=\d )[年月日号년월일]"  # folding has put a space after the digits


def _any(words: str) -> str:
    return f"(?:{'|'.join(sorted(fold(words).text.split(), key=len, reverse=True))})"


_NAMELESS = re.compile(
    f"(?:{_any(_LEADING)}?{_any(_WORDS)}{_any(_TRAILING)}?|{_IN_DATES})++|{_any(_WHOLE_WORDS)}",
    re.IGNORECASE,
)
_WORD = re.compile(rf"(?:(?!\d){OTHER_SCRIPT}|[\u0900-\u0dff])++")


def find_nameless(passage: str) -> Iterator[tuple[int, int]]:
    """The words of a folded text that are made of those listed, and of nothing else."""
    spans = (word.span() for word in _WORD.finditer(passage))
    return (span for span in spans if _NAMELESS.fullmatch(passage, *span))

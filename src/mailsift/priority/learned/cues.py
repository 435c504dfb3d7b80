"""Kinds of wording that bear on whether mail is answered, in English and Chinese."""

import re
from itertools import pairwise

_PHRASES = {
    "you": "you|your|yours|u|ya|你|您",
    "I": "i|me|my|i'm|i'll|i've|i'd|我",
    "we": "we|our|us|we'll|we're|我们|咱们|本公司",
    "request": "can you|could you|would you|will you|need you|need your|send me|give me|call me"
    "|tell me|please send|please review|please confirm|please advise|please let|please call"
    "|请你|请您|麻烦|能否|能不能|帮我|帮忙|请确认|请回复|请审|烦请|劳烦",
    "please": "please|pls|plz|kindly|请",
    "asking": "do you|are you|did you|have you|how about|what about|is there|is this|is it|should i"
    "|should we|can i|can we|do we|are we|wondering|any idea|any chance|what do|是否|有没有"
    "|是不是|可不可以|怎么样|如何|请问",
    "opinion": "let me|thoughts|you think|comments|feedback|advise|approve|approval|你觉得"
    "|您看|你看|意见|告诉我|告知|批准|审批",
    "deadline": "asap|urgent|deadline|due|eod|immediately|by monday|by tuesday|by wednesday"
    "|by thursday|by friday|by tomorrow|by noon|by end|soon as|截止|尽快|紧急|之前|务必|下班前",
    "soon": "today|tonight|tomorrow|weekend|this week|next week|今天|今晚|明天|周末|下周|本周",
    "meeting": "lunch|dinner|drinks|beer|meet|available|get together|free|吃饭|见面|有空|方便|聚",
    "thanks": "thanks|thank|thx|谢谢|多谢|感谢",
    "closing": "ok|okay|done|great|sounds good|will do|no problem|got it|好的|收到|没问题|明白",
    "informing": "fyi|attached|enclosed|reminder|announce|announcement|please note|see below"
    "|供参考|附件|通知|公告|知悉",
    "trouble": "sorry|problem|wrong|error|issue|help|fails|bug|抱歉|问题|错误|不好意思",
    "chat": "hey|hi|hello|love|hope|guess|haha|fun|你好|您好|哈哈|想你",
    "crowd": "all|everyone|folks|team|guys|employees|各位|大家|全体",
    "bulk": "unsubscribe|click|newsletter|subscription|offer|copyright|privacy|not reply|automated"
    "|automatically|退订|点击|优惠|请勿回复|系统邮件|自动发送|版权",
    "offering": "any questions|have questions|feel free|如有疑问|如有问题",
}
CUES = (*_PHRASES, "questions", "exclamations", "digits", "links")

_KINDS = {phrase: n for n, phrases in enumerate(_PHRASES.values()) for phrase in phrases.split("|")}
_PAIRS = {tuple(phrase.split()): kind for phrase, kind in _KINDS.items() if " " in phrase}
_CHINESE = re.compile("|".join(sorted((p for p in _KINDS if not p.isascii()), key=len)[::-1]))
_WORD = re.compile(r"[a-z]++(?:'[a-z]++)?+")
_QUESTION, _CHINESE_QUESTION = re.compile(r"\?(?![\w=])"), re.compile(r"？|[吗呢](?![?？])")
_DIGITS = re.compile(r"\d+")


def cue_counts(text: str) -> list[int]:
    """In the order of CUES."""
    words = _WORD.findall(text.lower().replace("’", "'"))
    kinds = [_KINDS[word] for word in filter(_KINDS.__contains__, words)]
    kinds += [_PAIRS[pair] for pair in filter(_PAIRS.__contains__, pairwise(words))]
    questions = len(_QUESTION.findall(text))
    if not text.isascii():
        kinds += [_KINDS[phrase] for phrase in _CHINESE.findall(text)]
        questions += len(_CHINESE_QUESTION.findall(text))
    counts = [0] * len(_PHRASES)
    for kind in kinds:
        counts[kind] += 1
    exclamations = text.count("!") + text.count("！")
    return [*counts, questions, exclamations, len(_DIGITS.findall(text)), text.count("://")]

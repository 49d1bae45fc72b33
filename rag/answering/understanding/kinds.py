"""The kind of a question and its topic, from its wording alone."""

import re

from rag.answering.understanding.intent import Kind
from rag.retrieval.query import PAPERS, without_request
from rag.text.terms import terms

_PLURAL = r"(?:papers|works|studies|articles|abstracts|publications|submissions|posters|research)"
_HERE = r"(?:here|(?:in|of) (?:the|this|my|your|our) (?:library|collection|list|corpus|conference))"
_TOPIC = r"(?P<topic>.*)"
_MODIFIERS = r"(?P<before>(?:(?!(?:is|are|does|do|did|was|were|in|for|from|to|on)\b)\S+ ){0,5}?)"
_RISING = (
    r"(?:growing|increasing|rising|declining|shrinking|fading|trending|dying|grown|declined|"
    r"(?:getting|becoming|become) (?:more|less) (?:popular|common)|gaining \w+|losing \w+|"
    r"on the (?:rise|decline)|taking off|going (?:up|down)|(?:more|less) popular)"
)
_OVER_TIME = r"(?:over (?:the )?(?:time|years)|(?:by|per|each) year|year (?:by|on|over) year)"
_TREND_END = rf"(?: or \w+| in popularity| as a \w+| {_OVER_TIME}| {_HERE}| now| lately| than .+)*$"
_PASTED_WORDS = 70

_RULES: list[tuple[Kind, str]] = [
    (
        "greeting",
        r"(?:(?:hi|hello|hey|hiya|good (?:morning|afternoon|evening)|thanks?|thank you|cheers|ok|"
        r"okay|great|bye|goodbye|help|there|a lot|very much|please|how are you|who are you|"
        r"what are you|what (?:can|do) you do(?: for me)?|what can i ask(?: you)?|how (?:can|do) "
        r"you help(?: me)?|how (?:do you|does this) work|how do i use (?:this|you)|can you help me|"
        r"你好|您好|谢谢|嗨|你是谁|你能做什么|你可以做什么|帮助)\W*)+$",
    ),
    (
        "related_work",
        r".{0,30}\b(?:write|draft|make|generate|create)\b.{0,20}\b(?:related[- ]work|literature "
        rf"review)(?: section| paragraph| draft)?(?: (?:on|about|for|from|of|using))?{_TOPIC}",
    ),
    (
        "themes",
        r"(?:(?:what|which) (?:are|were) |(?:show|list|give|summari[sz]e)(?: me)? |what )?(?:the )?"
        r"(?:(?:main|major|key|top|big|biggest|hot|hottest|most|popular|common|dominant|research|"
        r"overall|recurring) )*(?:themes|topics|areas|clusters|trends)"
        r"(?: (?:are|is|do|does|the|these|this|my|your|our|t?here|cover(?:ed)?|"
        r"come up|discussed|in|"
        rf"of|across|{PAPERS}|library|collection|list|corpus|conference))*$"
        r"|(?:give me )?an? overview of (?:the|this|my) (?:library|collection|conference)$"
        r"|what(?:'s| is) (?:in (?:the|this|my) (?:library|collection)|this (?:library|collection) "
        r"about)$|what are (?:the|these) papers about$|"
        r".*(?:主要|热门|哪些)的?(?:研究)?(?:主题|方向|话题)",
    ),
    (
        "themes",
        rf"what are the (?:main |major |key )?(?:themes|topics) (?:in|within|among) {_TOPIC}",
    ),
    (
        "authors",
        r"(?:who|which (?:authors?|researchers?|people|person)) (?:(?:has|have|is|are) )?"
        r"(?:(?:publish|writ|wrote|author|work)\w* )?(?:the )?most(?: \w+ (?:authors?|researchers?)"
        rf"| active| prolific| often)?(?: {PAPERS})?(?: (?:on|about|in))?{_TOPIC}",
    ),
    (
        "authors",
        r"(?:(?:who|which|what) (?:are|is) |list )?(?:the )?(?:top(?: \d+)?|leading|main|most "
        rf"(?:prolific|active|published)) (?:authors?|researchers?)(?: (?:on|"
        rf"about|in|for))?{_TOPIC}",
    ),
    (
        "authors",
        rf"(?:who|which (?:authors|researchers)) (?:works?|is working|publish\w*) on {_TOPIC}",
    ),
    ("trend", rf"(?:is|are|has|have) (?P<topic>.+?) (?:been |still )?{_RISING}{_TREND_END}"),
    ("trend", rf"(?:did|does) (?P<topic>.+?) (?:grow|decline) (?:in popularity|{_OVER_TIME})$"),
    (
        "trend",
        r"(?:(?:what(?:'s| is)|show(?: me)?|plot) )?(?:the )?(?:trend|growth|popularity) "
        rf"(?:of|in|for) (?P<topic>.+?){_TREND_END}",
    ),
    (
        "trend",
        r"how (?:has|have|did) (?P<topic>(?:the )?(?:interest|research|work|papers|number|share|"
        rf"popularity)\b.+?) (?:changed?|evolved?|grown?|developed){_TREND_END}",
    ),
    ("trend", rf"how (?:has|have) (?P<topic>.+?) (?:changed|evolved|grown|trended) {_OVER_TIME}$"),
    ("trend", rf"(?:how many |number of )?{_MODIFIERS}{_PLURAL}\b(?P<topic>.*?) ?{_OVER_TIME}$"),
    ("trend", r"(?P<topic>(?:\S+ ){1,4})trend$"),
    (
        "count",
        r"(?:(?:about |roughly )?how many|(?:what(?:'s| is) )?(?:the )?(?:total )?number of|count"
        r"(?: of)?|what (?:share|fraction|percentage|proportion) of)(?: of)?(?: the| these)? "
        rf"{_MODIFIERS}{_PLURAL}\b{_TOPIC}",
    ),
    (
        "count",
        r"how many(?: are| were)?(?: there)?(?: (?:on|about) (?P<topic>.*))?$",
    ),
    ("count", rf"how many of (?:them|these|those)\b{_TOPIC}"),
    ("count", r"how (?:big|large) is (?:the|this|my) (?:library|collection)$"),
    ("count", r"(?P<before>.*?)[一总]?共?有?(?:多少|几)篇(?P<topic>.*)"),
    (
        "similar",
        r"(?:has|have) (?:this|that|it|(?:any|some)(?:one|body))(?: idea| work)?(?: already| ever)?"
        rf"(?: been)? (?:done|tried|published|studied)(?: this| that| it)?(?: "
        rf"before| already| yet)?"
        rf"(?:\s*[?:.]+|$){_TOPIC}",
    ),
    ("similar", r"(?P<topic>.+[.?!]) has (?:this|that|it) (?:already )?been done(?: before)?$"),
    ("similar", rf"is (?:this|my idea) (?:new|novel)\W*{_TOPIC}"),
    (
        "similar",
        rf"(?:\S+ ){{0,4}}?(?:(?:{PAPERS}|more|anything|something|what(?:'s| "
        rf"is)|others)(?: are| is)? "
        rf"(?:like|similar to|closest to)\b|similar {PAPERS}(?: to|$)){_TOPIC}",
    ),
    (
        "record",
        r"who (?:wrote|authored|published|(?:are|is|were) the (?:first )?authors?|is behind)\b"
        r"|(?:when|where|(?:in |at )?(?:which|what) (?:year|venue|conference|journal)) (?:was|is) "
        r".+ (?:published|presented)$|(?:what(?:'s| is) )?(?:the )?(?:doi|authors) (?:of|for)\b",
    ),
    (
        "list",
        r"(?:what do (?:the|these) "
        rf"{_PLURAL}(?: here)? say|anything|any (?:papers|work)(?= on| about)|who (?:studies|has "
        r"studied)|(?:give me |can i get )?an? (?:overview|survey)|what should i (?:read|cite)) "
        r"(?:(?:on|about|of|for) )?(?P<topic>(?:\S+ ){0,7}\S+)$",
    ),
    (
        "list",
        r"(?:what \w+ (?:is there|exists|has been done)(?= on| about| for| "
        r"\w+ing)|(?:an? )?reading "
        rf"list|i(?:'m| am)? (?:need|want|looking for)(?: some| all)? (?:{_PLURAL}|references)) "
        rf"(?:(?:on|about|for) )?{_TOPIC}",
    ),
    ("list", r"(?P<topic>.+?)\W+(?:what(?:'s| is) (?:in )?t?here|what do you have|any papers)$"),
    ("list", r".*\b(?:on|about) (?P<topic>.+?)[.,;] what should i (?:read|cite)$"),
    (
        "list",
        r"(?:what|which) (?P<topic>(?:\S+ ){1,4}?)(?:methods|approaches|systems|models|techniques) "
        r"(?:exist|are there|(?:are|were|have been) (?:proposed|presented|introduced))(?: here)?$",
    ),
    (
        "find",
        rf"(?:.*[.?!] )?(?:(?:is|was) there (?:an?|any|some|theory|{PAPERS})\b"
        r"|any(?:thing|one|body)?\b"
        rf"|(?:has|have|did|does) (?:any|some)(?:one|body)?\b|(?:i(?:'m| am) "
        rf")?(?:looking|searching) "
        r"for|(?:i )?(?:need|want) (?:an?|to|some\w*)\b|i (?:remember|recall)\b"
        r"|(?:which|what) (?:paper|study|work)\b|(?:an? )?paper "
        r"(?:that|where|which|on|about|\w+ing)\b[^?]*$|(?:\w+ ){0,2}(?:find|"
        r"recommend|suggest)(?: me)? "
        r"(?:an?|the|some) (?!papers)|do you know (?:of )?an?y?\b)",
    ),
    (
        "list",
        rf"(?:which|what|(?:(?:can|could) you |please )?(?:list|show|give|find|name)(?: me)?|are "
        rf"there|all|every)(?: (?:are|all|of|the|any|other|these))* {_MODIFIERS}(?:{_PLURAL}|"
        rf"(?<=every )paper|(?<=all )work|(?<=the )work(?= on))\b{_TOPIC}",
    ),
    (
        "list",
        rf"(?!.*\bhow\b){_MODIFIERS}{_PLURAL}"
        r"(?P<topic> (?:on|about|that|with|which|related to|\w+ing) .*)?$",
    ),
    (
        "list",
        r"(?:what(?:'s| is| do (?:you|we) have| has been (?:done|published|"
        r"written))(?: there| new| "
        rf"here| out there)*|everything|(?:an? )?(?:survey|overview)(?= of)) "
        rf"(?:on|about|of) {_TOPIC}",
    ),
    ("list", r"which of (?:them|these|those) (?P<topic>.+)"),
    ("list", r"(?:有?哪些|列出)(?P<before>.*?)(?:论文|文章|工作|研究)(?P<topic>.*)"),
    ("find", r".*(?:有没有|是否有|哪篇|哪一篇|有人)"),
]
_COMPILED = [(kind, re.compile(rule, re.IGNORECASE | re.DOTALL)) for kind, rule in _RULES]
_PLEASANTRY = re.compile(r"^(?:(?:hi|hello|hey|ok|okay|so|now|thanks|please|and|also)\b\W*)+", re.I)
_THEN_ASKS = re.compile(r"(?:[.?:]| -) (?:(?:on|in|by) )?(?:how|what|which)\b(?! paper)", re.I)
_PREAMBLE = re.compile(r"i(?:'m| am)? [^.?]*?\b(?:on|in|about) (?P<topic>[^.?]+)[.,;] ", re.I)
_FILLER = re.compile(
    rf"\b(?:{_HERE}|(?:are|were|is) there|in (?:total|all)|altogether|overall|do (?:you|we|i) have|"
    r"(?:does|do) (?:the|this|my) (?:library|collection) (?:have|hold|contain)|(?:are|were|was|got|"
    r"have been) (?:published|accepted|presented|written|indexed|included|loaded|stored)|"
    r"(?:did|does) (?:have|accept|publish)$|(?:appeared|came out|total|published|accepted)$|"
    rf"^(?:the )?(?:interest in|popularity of|(?:(?:number|share) of )?{PAPERS} on)|{_PLURAL}$)\b"
    r"|关于|有关|论文|文章|是|的|一共|总共|库里|这里",
    re.IGNORECASE,
)
_COMPARING = re.compile(
    r"\b(?:compar(?:e[sd]?|ing|ison)|contrast|versus|vs|differ(?:s|ent|ences?)?|both|each|"
    r"in common|similarities|which (?:one )?(?:is|has|of))\b|比较|对比|区别|不同|相比",
    re.IGNORECASE,
)
_SIDES = re.compile(
    r"(?:please )?(?:compare|contrast|(?:what(?:'s| is| are) )?(?:the )?differences? between) "
    r"(?P<listed>.+)|(?P<versus>(?!how |what |which )(?:\S+ ){1,6}(?:vs\.?|versus) [^:?,]+)"
    r"|(?P<both>(?:\S+ ){1,5}and (?:\S+ ){1,5}?)(?:are |were |do )?both "
    r"|(?:how|what) (?:do|are|does) (?P<differing>.+? and .+?) (?:differ|"
    r"compare|each|have in common)",
    re.IGNORECASE,
)
_NEXT_SIDE = re.compile(r",? (?:and|with|against|vs\.?|versus|to(?= the| [A-Z])) |, ")


def classify(question: str) -> tuple[Kind, str]:
    """The kind that the wording suggests, and the topic where the wording marks one."""
    if _COMPILED[0][1].match(question):
        return "greeting", ""
    text = _PLEASANTRY.sub("", question.replace("’", "'")).strip(" ?.!？。")
    is_pasted = len(text.split()) > _PASTED_WORDS
    for kind, rule in _COMPILED[1:]:
        if (match := rule.match(text)) and (kind == "similar" or not is_pasted):
            parts = match.groupdict("")
            if kind == "find" and _THEN_ASKS.search(text):
                break
            if kind in ("find", "similar"):
                return kind, parts.get("topic", text).strip()
            return kind, _topic(parts.get("before", ""), parts.get("topic", ""))
    if preamble := _PREAMBLE.match(text):  # "I work on music. Which papers generate it?"
        kind, topic = classify(text[preamble.end() :])
        if kind == "list":
            return kind, f"{preamble['topic']}, {topic}"
    return ("similar", question) if is_pasted and "?" not in question[-2:] else ("fact", "")


def asks_to_compare(question: str) -> bool:
    return bool(_COMPARING.search(question))


def sides_of(question: str) -> list[str]:
    """["A", "B"] for "compare A and B" or "A vs B"; empty for other wordings."""
    match = _SIDES.match(question.strip(" ?."))
    if not match:
        return []
    listed = re.split(
        r"[:?]| - |\. | (?:in terms of|regarding) ", next(filter(None, match.groups()))
    )[0]
    sides = [side.strip() for side in _NEXT_SIDE.split(listed) if terms(side)]
    return sides if len(sides) > 1 else []


def _topic(before: str, after: str) -> str:
    after = re.sub(r"(?i)[?.] .*|,? please$", "", after)
    after = " ".join(_FILLER.sub(" ", after.strip()).split())
    if terms(after):
        after = without_request(f"papers {after}").removeprefix("papers ")
        after = re.sub(
            r"^(?:(?:or|and) \w+(?: (?:with|on|against))?|to do with|make use of|do) ", "", after
        )
        after = re.sub(r"^(?:the|an?) ", "", after)
    before = re.sub(r"\b(?:recent|new|other|many|different|research|accepted|total)\b", "", before)
    parts = (part for part in (_FILLER.sub(" ", before), after) if terms(part))
    return " ".join(" ".join(parts).split()).strip(" ,:")

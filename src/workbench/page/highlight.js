// Colours one line of LLVM IR or of a rule file. Each group's name is the kind of token that it finds.

/** @type {(kinds: Record<string, RegExp>) => RegExp} */
function language(kinds) {
  const groups = Object.entries(kinds).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`);
  return new RegExp(groups.join("|"), "g");
}

const LLVM = language({
  comment: /;.*/,
  local: /%(?:"[^"]*"|[-\w.$]+)/,
  global: /@(?:"[^"]*"|[-\w.$]+)/,
  metadata: /[!#][\w.]+/,
  type: /\b(?:i\d+|ptr|void|half|bfloat|float|double|label)\b/,
  literal: /"[^"]*"|-?\b\d[\w.]*|\b(?:true|false|null|undef|poison|zeroinitializer)\b/,
  keyword: /(?<=^\s+|= )[a-z]+\b|\b(?:define|declare|target|call|attributes)\b/,
});

const RULES = language({
  comment: /#(?:\s.*|$)/,
  global: /(?<=\b(?:rule|def)\s+)[-\w.]+/,
  keyword: /\b(?:version|family|target|phase|use|def|rule|for|in|on|fp|until|unless|error|if|let)\b|=>|=/,
  type: /\b(?:v\d+)?(?:i|f|bf)\d+\b|\b[A-Z]\w*/,
  literal: /\b\d[\w.]*|[#$]\w+/,
});

const C_FAMILY = language({
  comment: /\/\/.*|\/\*.*?(?:\*\/|$)/,
  metadata: /^\s*#\s*\w+/,
  type: /\b(?:void|bool|char|short|int|long|unsigned|signed|float|double|__bf16|bfloat16|\w+_t)\b/,
  keyword: /\b(?:for|while|do|if|else|switch|case|return|const|static|extern|inline|struct|_*restrict_*|template)\b/,
  literal: /"[^"]*"|\b\d[\w.]*/,
});

/** @type {(text: string, grammar: RegExp) => (Node | string)[]} */
function highlighted(text, grammar) {
  /** One line can hold a whole table of constants. Past this length it stays plain. */
  const MAX_COLOURED = 1000;
  const pieces = [];
  let end = 0;
  for (const match of text.slice(0, MAX_COLOURED).matchAll(grammar)) {
    const kind = Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0];
    pieces.push(text.slice(end, match.index), html("span", { class: `token-${kind}` }, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

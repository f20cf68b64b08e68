import fc from 'fast-check'
import t from 'tap'
import { compilePythonRegex, expandPythonReplacement } from '#lib/python-regex.ts'

const r = String.raw

t.test('patterns match what they match in Python', async (t) => {
  for (const [pattern, text, expected, options] of [
    ['(?i)^swap', 'SWAP on', 'SWAP'],
    ['swap', 'SWAP', 'SWAP', { ignoreCase: true }],
    ['a$', 'a\n', 'a'],
    ['a$', 'a\nb', undefined],
    ['a$', 'a\r\nb', undefined, { multiline: true }],
    ['^b$', 'a\nb\nc', 'b', { multiline: true }],
    [r`(?m)\Ab`, 'a\nb', undefined],
    [r`a\Z`, 'a\n', undefined],
    ['a.b', 'a\rb', 'a\rb'],
    ['a.b', 'a\nb', undefined],
    ['a.b', 'a\nb', 'a\nb', { dotAll: true }],
    ['(?s:a.)b.', 'a\nb\n', undefined],
    [r`(?P<c>\w)(?P=c)`, 'abb', 'bb'],
    [r`(a)\1(?#note)0`, 'aa0', 'aa0'],
    ['(?x) a \\  b  # note\n [ #]', 'a b#', 'a b#'],
    [r`\-\#\:\"\ \/\=`, '-#:" /=', '-#:" /='],
    ['[]a]+[^]]', 'a]b', 'a]b'],
    [r`[\w.-]+`, ' a-é.1 ', 'a-é.1'],
    [r`(?a)\w+`, 'aé', 'a'],
    [r`\bé\b`, 'aé é', 'é'],
    [r`[^\W\d]+`, '1ab2', 'ab'],
    ['{a}]x{,2}', '{a}]xxx', '{a}]xx'],
    [r`\101\x42\u0043\t.`, 'ABC\t😀', 'ABC\t😀'],
    ['(?<=a)b(?!c)', 'abc abd', 'b'],
  ]) {
    t.equal(compilePythonRegex(pattern, options).exec(text)?.[0], expected, pattern)
  }
  t.same('aba'.match(compilePythonRegex('a', { global: true })), ['a', 'a'])
})

t.test('bad patterns are refused with the reason', async (t) => {
  for (const [pattern, message] of [
    ['(a', /Unterminated group/],
    ['[a', /not closed/],
    ['*a', /Nothing to repeat/],
    [r`\q`, /not an escape/],
    ['a\\', /not an escape/],
    ['a(?i)b', /at the very start/],
    ['a(?i:b)', /whole pattern/],
    ['(?>a)', /not supported/],
    [r`(a)\2`, /not valid/],
  ]) {
    t.throws(() => compilePythonRegex(pattern), { code: 'invalid-argument', message }, pattern)
  }
})

t.test('replacements', async (t) => {
  const match = compilePythonRegex('(?P<key>a)=(b)(c)?').exec('a=b')
  t.equal(expandPythonReplacement(r`\2\g<key>\g<1>0[\3]\g<0>`, match), 'baa0[]a=b')
  t.equal(expandPythonReplacement(r`$1 $& \\1 \n \. \101`, match), '$1 $& \\1 \n \\. A')
  for (const bad of [r`\4`, r`\10`, r`\g<nosuch>`, r`\g<constructor>`, r`\d`, 'a\\']) {
    t.throws(() => expandPythonReplacement(bad, match), { code: 'invalid-argument' }, bad)
  }
})

t.test('any text, once escaped, matches exactly itself', async (t) => {
  const matchesItself = (text) => compilePythonRegex(r`\A${text.replace(/[^a-z\d]/giu, '\\$&')}\Z`).test(text)
  t.doesNotThrow(() =>
    fc.assert(fc.property(fc.string({ unit: 'grapheme-ascii' }), matchesItself), { seed: 5, numRuns: 300 }),
  )
})

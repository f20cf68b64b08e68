import { chmodSync, truncateSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import { dump } from 'js-yaml'
import t from 'tap'
import { parseKeyValues } from '#controller/files/key-value.ts'
import { readBytes, readTextFile } from '#controller/files/text.ts'
import { addVaultPassword, readVaultPasswordFile } from '#controller/files/vault.ts'
import { Verbatim } from '#controller/files/verbatim.ts'
import { loadYamlFile, parseYaml, placeOf, sourceTextOf, valuePlaceOf } from '#controller/files/yaml.ts'
import { MASK, maskText } from '#controller/secrets/index.ts'
import { shellQuote } from '#lib/data.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import { encrypt, enterDirectoryWith, refusalOf } from './scratch.ts'

const SEEDED = { seed: 5, numRuns: 300 }
const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url))
const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 16 })

t.test('text is read in the encodings that editors save', async (t) => {
  const text = 'name: é 節\r\n'
  const utf16 = (content) => Buffer.from(content, 'utf16le')
  const files = {
    plain: text,
    bom: `\uFEFF${text}`,
    little: utf16(`\uFEFF${text}`),
    big: utf16(`\uFEFF${text}`).swap16(),
    unmarked: utf16(text),
  }
  enterDirectoryWith(files)
  for (const name of Object.keys(files)) t.equal(readTextFile(name), text, name)
  t.same(readBytes('big'), files.big)
})

t.test('what is not text is refused', async (t) => {
  enterDirectoryWith({ latin: Buffer.from('a\n\xe9\n', 'latin1'), binary: 'abc\0', huge: '', 'dir/x': '' })
  truncateSync('huge', 17 * 1024 * 1024)
  for (const [name, expected] of Object.entries({
    latin: /latin:2 .*neither UTF-8/,
    binary: /zero byte/,
    huge: /limit of 16 MiB/,
    dir: /is a directory/,
    missing: /^unreadable-file .*does not exist/,
  })) {
    t.match(
      refusalOf(() => readTextFile(name)),
      expected,
    )
  }
})

t.test('YAML keeps places and spellings, through merges and loose brackets', async (t) => {
  const document = parseYaml('base: &b\n  mode: 0644\ntask:\n  <<: *b\n  text: "on"\nlist: [\non, 1.30]\nlast:\n', 'f')
  const spot = (place) => `${place.file}:${place.line}:${place.column}`
  t.equal(spot(placeOf(document.task)), 'f:4:3')
  t.equal(spot(placeOf(document.task, 'mode')), 'f:2:3')
  t.equal(spot(valuePlaceOf(document.task, 'text')), 'f:5:9')
  t.equal(spot(placeOf(document.list, 1)), 'f:7:5')
  t.equal(valuePlaceOf(document, 'last').line, 8)
  t.equal(sourceTextOf(document.task, 'mode'), '0644')
  t.equal(sourceTextOf(document.task, 'text'), undefined)
  t.equal(sourceTextOf(document.list, 1), '1.30')
})

t.test('YAML values that JSON cannot show, or that differ on purpose', async (t) => {
  for (const [text, value] of [
    ['', null],
    ['# nothing\n', null],
    ['---\n...\n', null],
    ['a: 1\nb: 2\na: 3', { a: 3, b: 2 }],
    ['[.inf, -.inf]', [Infinity, -Infinity]],
    ['2001:10:20:30:40:50:1:2', '2001:10:20:30:40:50:1:2'],
    ['12345678901234567890', '12345678901234567890'],
    ['a: |\r\n  x\r\n  y\r\n', { a: 'x\ny\n' }],
  ]) {
    t.strictSame(parseYaml(text, 'f'), value, text)
  }
  const document = parseYaml('__proto__: {polluted: 1}\nraw: !unsafe "{{ x }}"', 'f')
  t.strictSame(Object.keys(document), ['__proto__', 'raw'])
  t.equal(document.polluted, undefined)
  t.ok(document.raw instanceof Verbatim)
})

t.test('bad YAML is refused with its line and the fix', async (t) => {
  const chain = (length, body) =>
    Array.from({ length }, (_, n) => `a${n}: &a${n} [${n ? body(`*a${n - 1}`) : 'x'}]`).join('\n')
  for (const [text, expected] of [
    ['a:\n\tb: 1', /f:2 .*not tabs/],
    ['a: 1\nb: {{ x }}', /f:2 .*Quote a value that starts with \{\{/],
    ['a: {{ x }}/y', /f:1 .*Quote a value that starts with \{\{/],
    ['a: 1\nb:\u00A02\nc: 3', /no-break space/],
    ['```yaml\na: 1\n```', /Markdown/],
    ['// note\n{"a": 1}', /\/\/ comment/],
    ['a: b: c', /f:1 .*holds a colon/],
    ['z: 0\na: "open\nb: 1\nc: 2\n', /f:2 .*Close the quote/],
    ['z: 0\na: [1, 2\nb: 1\n', /f:2 .*Close the quote or bracket/],
    ['a: 1\n---\nb: 2', /f:3 .*second YAML document/],
    ['a: !python/object x', /unknown tag/],
    ['a: !!int x', /not a !!int/],
    ['a: &a [*a]', /no finished anchor/],
    ['<<: 1', /merges only/],
    ['['.repeat(5000), /maxDepth/],
    [chain(120, (alias) => alias), /limit of 100 levels/],
    [chain(12, (alias) => Array(9).fill(alias)), /limit of 1000000 values/],
  ]) {
    t.match(
      refusalOf(() => parseYaml(text, 'f')),
      expected,
    )
  }
})

t.test('vaults that ansible-vault wrote', async (t) => {
  const { inline } = loadYamlFile(fixture('vault-1.2-inline.yml'))
  t.match(
    refusalOf(() => inline.text),
    /^vault .*inline.yml:2 .*no vault password/,
  )
  enterDirectoryWith({
    plain: '\uFEFFcorrect horse\r\n',
    program: '#!/bin/sh\necho prod horse',
    failing: '#!/bin/sh\nexit 3',
    empty: '\n',
  })
  chmodSync('plain', 0o755)
  readVaultPasswordFile('plain')
  t.strictSame(loadYamlFile(fixture('vault-1.1.yml')), { api_key: 'file-canary', ports: [80] })
  t.match(
    refusalOf(() => inline.text),
    /does not open/,
  )
  readVaultPasswordFile('program')
  t.equal(inline.text, 'inline-canary {{ é }}')
  for (const secret of ['file-canary', inline.text, 'prod horse']) t.equal(maskText(secret), MASK)
  t.match(
    refusalOf(() => readVaultPasswordFile('failing')),
    /status 3/,
  )
  t.match(
    refusalOf(() => readVaultPasswordFile('empty')),
    /empty vault password/,
  )
})

t.test('a vault opens to the same bytes, or not at all', async (t) => {
  addVaultPassword('round trip')
  const bytes = Buffer.from([0, 255, 16, 1])
  const envelope = encrypt(bytes, 'round trip')
  enterDirectoryWith({
    binary: envelope,
    long: encrypt(`k: ${'z'.repeat(40_960)}`, 'round trip'),
    windows: Buffer.from(
      `\uFEFF${encrypt('a: 739104\nb: !unsafe raw-canary', 'round trip').replaceAll('\n', '\r\n')}`,
      'utf16le',
    ),
    altered: envelope.replace(/..\n$/, (end) => (end === '30\n' ? '31' : '30')),
    cut: envelope.slice(0, -9),
    old: envelope.replace('1.1', '1.0'),
  })
  t.same(readBytes('binary'), bytes)
  t.notMatch(maskText(loadYamlFile('long').k), /z/)
  t.equal(loadYamlFile('windows').a, 739104)
  t.equal(maskText('739104 raw-canary +b: !unsafe raw-canary'), `${MASK} ${MASK} +${MASK}`)
  t.match(
    refusalOf(() => readBytes('altered')),
    /altered/,
  )
  t.match(
    refusalOf(() => readBytes('cut')),
    /damaged/,
  )
  t.match(
    refusalOf(() => readBytes('old')),
    /format 1.1 or 1.2/,
  )
})

t.test('a free-form command loses only the listed keys', async (t) => {
  for (const [text, rest, values = {}] of [
    ['A=1  make   x=2 chdir=/src', 'A=1  make   x=2', { chdir: '/src' }],
    ['chdir="/a b" ls  -l', 'ls  -l', { chdir: '/a b' }],
    ['one chdir={{ a | b }}\n  two\n\n', 'one\n  two\n\n', { chdir: '{{ a | b }}' }],
    ['echo "a chdir=b" {% if chdir=1 %} \\n', 'echo "a chdir=b" {% if chdir=1 %} \\n'],
    ['ls \\\n  -l', 'ls   -l'],
  ]) {
    t.strictSame(parseKeyValues(text, { freeForm: ['chdir'] }), { values, rest }, text)
  }
  t.strictSame(parseKeyValues('{{ dict(a=1) }} {{ b }}=2'), { values: { '{{ b }}': '2' }, rest: '{{ dict(a=1) }}' })
  t.strictSame(parseKeyValues('file.yml a=1'), { values: { a: '1' }, rest: 'file.yml' })
  t.match(
    refusalOf(() => parseKeyValues('a={{ b')),
    /\{\{ in the arguments is never closed/,
  )
})

t.test('shell words', async (t) => {
  t.strictSame(splitShellWords(String.raw`a\ b "c\"\d" '\' '' x#y`), ['a b', 'c"\\d', '\\', '', 'x#y'])
  t.strictSame(splitShellWords('a "#" b#c\nd', { comments: true }), ['a', '#', 'b', 'd'])
  t.match(
    refusalOf(() => splitShellWords('a "b')),
    /never closed/,
  )
  t.match(
    refusalOf(() => splitShellWords('a\\')),
    /backslash/,
  )
})

t.test('properties', async (t) => {
  const holds = (name, arbitrary, check) => t.doesNotThrow(() => fc.assert(fc.property(arbitrary, check), SEEDED), name)
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b)
  const data = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string(),
      fc.integer(),
      fc.boolean(),
      fc.array(tie('value')),
      fc.dictionary(fc.string(), tie('value')),
    ),
  })).value
  holds('quoted words split back', fc.array(fc.string({ unit: 'binary-ascii' })), (words) =>
    same(splitShellWords(words.map(shellQuote).join(' '), { comments: true }), words),
  )
  holds('dumped YAML loads back', data, (value) => same(parseYaml(dump(value), 'f'), value))
  holds('JSON loads back', data, (value) => same(parseYaml(JSON.stringify(value, null, '\t'), 'f'), value))
  holds(
    'any text is YAML or is refused with a line',
    textOf(...'a1[]{},"\'#|?\n\t ', ': ', '- ', '&a ', '*a', '<<', '---', '!unsafe '),
    (text) => /^nothing|^invalid-yaml f:\d/.test(refusalOf(() => parseYaml(text, 'f'))),
  )
  holds(
    'a command without listed keys is untouched',
    textOf('a', '=', ' ', '\n', '\t', '"b c"', '{{ d }}'),
    (text) => parseKeyValues(`x${text}`, { freeForm: ['chdir'] }).rest === `x${text}`,
  )
  holds(
    'quoted values come back',
    textOf(..."a= \n'#é", '{{ b }}'),
    (value) => parseKeyValues(`k="${value}" z=1`).values.k === value,
  )
})

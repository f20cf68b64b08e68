import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import t from 'tap'
import { Verbatim } from '#controller/files/verbatim.ts'
import { parseYaml } from '#controller/files/yaml.ts'
import { maskText, rememberSecret } from '#controller/secrets/index.ts'
import { builtinNames } from '#controller/template/builtins/registry.ts'
import {
  expressionFaults,
  templateFaults,
  evaluate,
  hasTemplate,
  isTrue,
  LazyMapping,
  lookup,
  render,
  renderFile,
  Scope,
  toText,
} from '#controller/template/index.ts'
import { isError } from '#lib/errors.ts'
import './lookups.ts'

const written = (values) => ({ values, templated: true })
const data = (values) => ({ values, templated: false })
const scopeOf = (...layers) => new Scope(layers, { searchPath: [] })
const empty = scopeOf()

t.test('layers', async (t) => {
  const low = { a: 1, url: 'http://{{ host }}', host: 'low', gone: '{{ omit }}' }
  const scope = scopeOf(written(low), data({ a: null }))
  t.equal(scope.get('a'), null, 'the last layer wins, even with null')
  t.equal(scope.with(data({ host: 'high' })).get('url'), 'http://high')
  t.equal(scope.get('url'), 'http://low', 'with leaves the scope as it was')
  low.host = 'later'
  t.equal(scope.get('url'), 'http://later', 'layers are not copied')
  t.same([scope.has('a'), scope.has('b'), scope.has('constructor')], [true, false, false])
  t.strictSame([scope.get('b'), scope.get('gone')], [undefined, undefined])
  t.strictSame(render({ a: '{{ gone }}', b: ['{{ omit }}', '{{ vars.host }}'] }, scope), { b: ['later'] })
  t.equal(JSON.stringify(render(['{{ 4 / 2 }}'], scope)), '[2]')
  t.same([isTrue(true, scope), isTrue(false, scope)], [true, false])
  t.throws(() => isTrue('host', scope), { code: 'template-failed', hint: /\| bool/ })
})

t.test('data is never evaluated', async (t) => {
  const bait = '{{ 6 * 7 }}'
  const unopened = new Verbatim(() => t.fail('a vault value that nobody reads stays closed'))
  const hostvars = new LazyMapping(
    () => ['a'],
    (key) => (key === 'a' ? { out: bait } : undefined),
  )
  const scope = scopeOf(
    written({ copy: '{{ result.out }}', list: ['{{ result }}'], raw: { in: [new Verbatim(() => bait)], unopened } }),
    data({ result: { out: bait }, hostvars, item: { key: new Verbatim(() => bait) } }),
  )
  for (const source of [
    'result.out',
    'copy',
    'list[0].out',
    'raw.in[0]',
    'item.key | string',
    'hostvars.a.out',
    "lookup('vars', 'copy')",
    "lookup('items', [copy])",
    '(result | to_json | from_yaml).out',
    "'{{ 6 ' ~ '* 7 }}'",
  ]) {
    t.equal(render(`{{ ${source} }}`, scope), bait, source)
  }
  t.same(lookup('items', [[bait]], scope), [bait])
  t.throws(() => isTrue('{{ answer }}', scopeOf(data({ answer: '1 == 1' }))), { code: 'template-failed' })
  t.throws(
    () => evaluate('text | from_yaml', scopeOf(data({ text: 'a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00' }))),
    /does not open/,
  )
})

t.test("other hosts' variables", async (t) => {
  const shared = written({ url: 'https://{{ ip }}', bad: '{{ nowhere }}', peers: ['a'] })
  const hosts = { a: scopeOf(shared, data({ ip: '1' })), b: scopeOf(shared, data({ ip: '2' })) }
  const hostvars = new LazyMapping(
    () => Object.keys(hosts),
    (name) => hosts[name]?.asMapping(),
  )
  const scope = hosts.a.with(data({ hostvars }))
  t.same(evaluate("hostvars | map('extract', hostvars, 'url')", scope), ['https://1', 'https://2'])
  t.same(evaluate("[hostvars.b.bad | default(1), 'c' in hostvars, hostvars.c.x is defined]", scope), [1, false, false])
  t.same(render("{{ hostvars.b.peers.append('b') }}{{ peers.append('c') }}{{ hostvars.b.peers + peers }}", scope), [
    'a',
    'b',
    'a',
    'c',
  ])
  t.same(shared.values.peers, ['a'], 'a change stays inside its template')
  evaluate('peers', scope).push('d')
  t.same(shared.values.peers, ['a'], 'a result is a copy')
})

t.test('a template cannot reach JavaScript', async (t) => {
  const scope = scopeOf(
    data({ dict: {}, list: [], text: 'a', number: 1, date: new Date(), run: () => t.fail('called') }),
  )
  for (const target of [
    'dict',
    'list',
    'text',
    'number',
    'date',
    'run',
    'range',
    'namespace()',
    'vars',
    '1.0',
    'omit',
  ]) {
    const names = ['constructor', '__proto__', 'prototype', 'toString', 'length', 'call', 'value', 'get', '__class__']
    t.same(
      names.filter((name) => evaluate(`(${target})['${name}'] is defined`, scope)),
      [],
      target,
    )
  }
  for (const source of [
    'process',
    'globalThis',
    'constructor',
    '__proto__',
    'run()',
    'date.getTime()',
    'text.constructor()',
    'list.push(1)',
    'dict.hasOwnProperty(1)',
    '1 | constructor',
    '1 is toString',
    "lookup('constructor')",
    "lookup('vars', '__proto__')",
    "[dict] | map(attribute='constructor.name')",
    "'{0.constructor}'.format(dict)",
    "'%(constructor)s' % dict",
    "'constructor' | extract(dict)",
    "1 | round(0, 'constructor')",
    "'a' | urlsplit('__proto__')",
    'run | string',
  ]) {
    t.throws(() => evaluate(source, scope), { code: /^(undefined-variable|template-failed|invalid-template)$/ }, source)
  }
  for (const source of [
    "{{ {'__proto__': {'x': 1}} }}",
    "{{ dict.update({'__proto__': {'x': 1}}) }}{{ dict }}",
    `{{ {} | combine('{"__proto__": {"x": 1}}' | from_json, recursive=true) }}`,
    "{{ [{'key': '__proto__', 'value': {'x': 1}}] | items2dict }}",
  ]) {
    const result = render(source, scope)
    t.same([Object.keys(result), result.x, {}.x], [['__proto__'], undefined, undefined], source)
  }
})

t.test('runaway work is stopped', async (t) => {
  const bomb = { v0: ['a'] }
  for (let level = 1; level < 40; level++) bomb[`v${level}`] = `{{ [v${level - 1}] * 1000 }}`
  const scope = scopeOf(written({ ...bomb, a: '{{ b }}', b: '{{ a }}', own: { self: '{{ own }}' } }))
  for (const [source, message] of [
    ['{{ range(10 ** 9) }}', /more than 1000000 items/],
    ['{{ [1] * 10 ** 9 }}', /more than 1000000 items/],
    ['{{ range(9999) | product(range(9999)) }}', /more than 1000000 items/],
    ["{{ 'a' * 10 ** 9 }}", /characters/],
    ["{{ '%999999999s' % 1 }}", /characters/],
    ["{{ ('a' * 99999) | replace('a', 'a' * 99999) }}", /characters/],
    ['{{ 9 ** 99 }}', /lose digits/],
    ['{% set r = [0] * 9999 %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}', /too much work/],
    ['{{ v39 }}', /too much work/],
    ['{{ a }}', /refers to itself: a -> b -> a/],
    ['{{ own }}', /contains itself/],
    ['{% set l = [] %}{{ l.append(l) }}{{ l }}', /contains itself/],
    [`{{ ${'('.repeat(9999)} }}`, /nests more than 100/],
    [`{{ 1${' + 1'.repeat(50_000)} }}`, /too large or too deep/],
  ]) {
    t.throws(() => render(source, scope), { message }, source.slice(0, 60))
  }
  t.equal(render('{{ 1 + 1 }}', scope), 2, 'the next template starts afresh')
})

t.test('errors say what to do', async (t) => {
  const scope = scopeOf(written({ kube_version: 1, node: { address: 1 } }))
  t.throws(() => render('{{ kube_verison }}', scope), { code: 'undefined-variable', hint: /`kube_version`/ })
  t.throws(() => render('{{ node.adress }}', scope), { code: 'undefined-variable', hint: /`address`/ })
  t.throws(() => render('{{ 1 | basename }}', scope), { message: /filter `basename` expected a string/ })
  t.throws(() => render('{{ [1] | map("basename") }}', scope), { message: /^The filter `basename` expected a/ })
  t.throws(() => render('{{ 1 | ahhs }}', scope), { hint: /`hash`/ }, 'swapped letters count as one slip')
  t.throws(() => evaluate(String.raw`'\x4z'`, scope), { message: /`\\x` is not a complete escape/ })

  const place = { file: 'site.yml', line: 7 }
  for (const [value, hint] of [
    [{ a: ['{{ x | defualt(1) }}'] }, /`default`/],
    ['{% if no %}{{ x is sucess }}{% endif %}', /`success`/],
    ["{{ lookup('flie', x) }}", /`file`/],
    ["{{ x | map('uper') }}", /`upper`/],
    ["{{ x | selectattr('a', 'mach', 'b') }}", /`match`/],
    ['{% fro x in y %}', /`for`/],
    ['a\n{{ 1 + }}', /line 2/],
  ]) {
    t.match(templateFaults(value, place), [{ code: 'invalid-template', hint, place }], JSON.stringify(value))
  }
  t.match(expressionFaults('a = 1', place), [{ code: 'invalid-template', place }])
  t.match(expressionFaults('{{ a }} == 1', place), [{ hint: /without braces/ }])
  t.same(expressionFaults("nowhere | ansible.utils.ipaddr('net') is version('1', '>')"), [])
  t.same([{ a: ['{{ b }}'] }, '{ a }', [new Verbatim(() => '{{')], 1].map(hasTemplate), [true, false, false, false])
})

t.test('deliberate differences', async (t) => {
  for (const [source, expected] of [
    ['range(2)', [0, 1]],
    ["'a' if false", ''],
    ["('a' if false) | default('b')", 'b'],
    ["{'items': 1}.items", 1],
    ["{1: 'a'} | list", ['1']],
    ['[3, 1] | union([2, 1])', [3, 1, 2]],
    ["{'a': 1}[nowhere] | default(2)", 2],
    ["[{'a': 1}, {}] | groupby('a', default=0) | map('first')", [0, 1]],
    ["({'a': nowhere} | combine({'a': 1})).a", 1],
    ['[3, 1, 3].count(3)', 2],
    ["'::1' | ipwrap", '[::1]'],
  ]) {
    t.strictSame(evaluate(source, empty), expected, source)
  }
  t.equal(render('{% set d = {} %}{% macro m(x) %}{{ x.update(n=2) }}{% endmacro %}{{ m(d) }}{{ d.n }}', empty), 2)
})

t.test('the tags of Jinja extensions need no setting', async (t) => {
  const loop = '{% for n in range(9) %}{% if n is odd %}{% continue %}{% elif n > 4 %}{% break %}{% endif %}'
  t.same(render(`{% set l = [] %}${loop}{% do l.append(n) %}{% endfor %}{{ l }}`, empty), [0, 2, 4])
  t.throws(() => render('{% for n in l %}{% endfor %}{% break %}', empty), /outside a loop/)
})

t.test('what the recorded Ansible cannot do under its Python', async (t) => {
  // From the bcrypt package.
  const hash = '$2b$04$abcdefghijklmnopqrstuum174eFeoTj0DHmtuueFaS3Wde4P7wHG'
  t.equal(evaluate("'pässword' | password_hash('bcrypt', 'abcdefghijklmnopqrstuu', rounds=4)", empty), hash)
  const networks = "['10.0.0.0/8', '10.1.0.0/16']"
  t.same(evaluate(`${networks} | select('ansible.utils.supernet_of', '10.2.0.1')`, empty), ['10.0.0.0/8'])
  t.same(evaluate(`['10.1.0.1', '10.2.0.1', '::1'] | select('in_one_network', ${networks})`, empty), ['10.2.0.1'])
})

t.test('the manual lists every filter, test and lookup, and no others', async (t) => {
  const manual = readFileSync(new URL('../../../docs/templates.md', import.meta.url), 'utf8')
  for (const [heading, kind] of Object.entries({ Filters: 'filter', Tests: 'test', Lookups: 'lookup' })) {
    const rows = manual.split(`## ${heading}`)[1].split('\n## ')[0].match(/^\|.*/gm)
    const listed = rows.flatMap((row) => row.split('|')[kind === 'lookup' ? 1 : 2].match(/(?<=`)[^` ,]+(?=`)/g) ?? [])
    t.same(listed.sort(), builtinNames(kind).sort(), heading)
  }
})

t.test('an encoded secret is masked too', async (t) => {
  rememberSecret('correct horse')
  t.equal(maskText(evaluate("'user:correct horse' | b64encode", empty)), '********')
})

t.test('files', async (t) => {
  const folder = t.testdir({
    'blocks.j2': '  {% if true %}\r\na\r\n  {% endif %}\r\n',
    'number.j2': '{{ 1 }}',
    'outer.j2': "a\n{% include 'inner.j2' %}",
    'inner.j2': '\n\n{{ nowhere }}',
    'syntax.j2': '#jinja2: trim_blocks: True\n\n{{ 1 + }}',
    'header.j2': '#jinja2: line_statement_prefix: "%"\na',
    'self.j2': "{% include 'self.j2' %}",
    'good.hbs': '{{name}} {{node.ip}}{{#each ports}} {{this}}{{/each}}{{#if nowhere}}!{{/if}}\n',
    'typo.hbs': '\n{{nmae}}',
    'syntax.hbs': '\n{{#if}',
    'escape.hbs': '{{#with name}}{{constructor.name}}{{/with}}',
  })
  const scope = scopeOf(
    written({ name: '<a>', node: { ip: '{{ 1 }}', bad: '{{ no }}' }, ports: [1, 2], bad: '{{ no }}' }),
  )
  const file = (name, options) => renderFile(join(folder, name), scope, options)
  const at = (name, line) => ({ file: join(folder, name), line })
  t.equal(file('blocks.j2'), '  a\n  \n')
  t.equal(file('blocks.j2', { lstrip_blocks: true }), 'a\n')
  t.equal(file('blocks.j2', { trim_blocks: false }), '  \na\n  \n')
  t.equal(file('blocks.j2', { newline_sequence: '\r\n', block_end_string: undefined }), '  a\r\n  \r\n')
  t.equal(file('number.j2'), '1')
  writeFileSync(join(folder, 'number.j2'), '{{ 22 }}')
  t.equal(file('number.j2'), '22', 'an edited file is read again')
  t.throws(() => file('outer.j2'), { code: 'undefined-variable', place: at('inner.j2', 3) })
  t.throws(() => file('syntax.j2'), { code: 'invalid-template', place: at('syntax.j2', 3) })
  t.throws(() => file('header.j2'), { code: 'invalid-template', place: at('header.j2', 1) })
  t.throws(() => file('self.j2'), { message: /refers to itself/ })
  t.equal(file('good.hbs'), '<a> 1 1 2\n')
  t.throws(() => file('typo.hbs'), { code: 'undefined-variable', hint: /`name`/, place: at('typo.hbs', 2) })
  t.throws(() => file('syntax.hbs'), { code: 'invalid-template', place: at('syntax.hbs', 2) })
  t.throws(() => file('escape.hbs'), { code: 'undefined-variable' })
})

t.test('with_first_found looks in the subfolder of its action', async (t) => {
  const folder = t.testdir({ files: { a: '' }, templates: { a: '' }, vars: { a: '' } })
  const scope = new Scope([], { searchPath: [folder] })
  for (const [action, subfolder] of Object.entries({ copy: 'files', template: 'templates', include_vars: 'vars' })) {
    t.same(lookup('first_found', ['nosuch', 'a'], scope, action), [join(folder, subfolder, 'a')])
  }
})

t.test('properties', async (t) => {
  const holds = (name, arbitrary, predicate, numRuns = 300) =>
    t.doesNotThrow(() => fc.assert(fc.property(arbitrary, predicate), { seed: 5, numRuns }), name)
  const text = fc.string({ unit: fc.constantFrom(...`ab1 \n\t'"\\:#-,{}[]é😀`), maxLength: 120, size: 'max' })
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', 'b c', 'no', ''), tie('value'), { noNullPrototype: true }),
    ),
  }))
  const words =
    `{{ }} {% %} {# #} {%- -%} ( ) [ ] { } , : . | = == ~ - * ** % ' " 'a' 1 1.5 x y if else endif for in endfor set is not and raw endraw macro endmacro default join map none`.split(
      ' ',
    )
  const soup = fc.array(fc.constantFrom(...words), { maxLength: 10 }).map((parts) => parts.join(' '))
  const scope = scopeOf(data({ x: [1, 'a'] }))
  const endsCleanly = (source) => {
    try {
      render(source, scope)
      return true
    } catch (error) {
      return isError(error, 'invalid-template', 'template-failed', 'undefined-variable')
    }
  }

  holds(
    'any source gives a value or a clear error',
    soup,
    (source) => [source, `{{ ${source} }}`, `{% ${source} %}`].every(endsCleanly),
    1500,
  )
  holds(
    'the text of a value parses back to it',
    value,
    (one) => toText(evaluate(toText([one]), empty)) === toText([one]),
  )
  holds('raw keeps its text', text, (one) => render(`<{% raw %}${one}{% endraw %}>`, empty) === `<${one}>`)
  holds(
    'operators bind as in arithmetic',
    fc.tuple(fc.nat(99), fc.nat(99), fc.nat(99)),
    ([a, b, c]) => evaluate(`${a} - ${b} * ${c} - -${a}`, empty) === 2 * a - b * c,
  )
  holds('JSON reads back', value, (one) => isTrue('one | to_nice_json | from_json == one', scopeOf(data({ one }))))
  holds('YAML reads back', value, (one) =>
    ['to_yaml', 'to_nice_yaml'].every((filter) => {
      const yaml = evaluate(`[one] | ${filter}`, scopeOf(data({ one })))
      return isTrue('[one] == read', scopeOf(data({ one, read: parseYaml(yaml, 'written') })))
    }),
  )
})

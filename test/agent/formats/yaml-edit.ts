import fc from 'fast-check'
import { dump, load } from 'js-yaml'
import t from 'tap'
import { appendItem, removeAt, replaceScalars, scalarsOf, setKey } from '#agent/formats/yaml-edit.ts'

const swap = (from, to) => (text) => replaceScalars(text, (_, value) => value.replace(from, to))
const remove =
  (...path) =>
  (text) =>
    removeAt(text, path)
const append = (path, value) => (text) => appendItem(text, path, value)
const set = (path, value) => (text) => setKey(text, path, value)

const EDITS = [
  ['quotes stay', swap('a', 'b'), `- a # a\n- 'a'\n- "a"\n- k: &x a\n`, `- b # a\n- 'b'\n- "b"\n- k: &x b\n`],
  ['every document', swap('a', 'b'), 'k: a\n---\nk: a\n', 'k: b\n---\nk: b\n'],
  ['a string stays a string', swap('a', 'no'), 'k: a\n', 'k: "no"\n'],
  ['a number stays a number', swap('1', '2'), 'k: 1\n', 'k: 2\n'],
  ['a comma in flow style', swap('a', 'a,b'), 'k: [a]\nl: a\n', 'k: ["a,b"]\nl: a,b\n'],
  ['an IPv6 address', swap('a', 'fd00::'), '- a\n- a1\n', '- "fd00::"\n- fd00::1\n'],
  ['an absent value', swap(/^$/, 'x'), 'k:\nl: 1\n', 'k: x\nl: 1\n'],
  [
    'a literal block',
    swap('a', 'b'),
    'k: | # c\r\n  a\r\n\r\n   x\r\n\r\nl: 1',
    'k: | # c\r\n  b\r\n\r\n   x\r\n\r\nl: 1',
  ],
  ['a folded block', swap('a', 'b'), 'k: >-\n  a\n  x\nl: 1\n', 'k: "b x"\nl: 1\n'],
  [
    'remove an item',
    remove('e', 0),
    'e:\n# 1\n- n: a\n  # 2\n  v: |\n    # x\n# 3\n- b\n',
    'e:\n# 1\n  # 2\n# 3\n- b\n',
  ],
  ['remove with CRLF and a BOM', remove('a'), '\uFEFFa: 1\r\nb: 2\r\n', '\uFEFFb: 2\r\n'],
  ['remove the only item', remove('e', 0), 'e:\n- a\nf: 1\n', 'e: []\nf: 1\n'],
  ['remove the only item below a comment', remove('e', 0), 'e: # c:\n- a\n', 'e: # c:\n  []\n'],
  ['remove the key on a dash', remove(0, 'e'), '- e:\n  - a\n  n: x\n', '- n: x\n'],
  ['remove in flow style', remove('e', 0), 'e: [{ n: a }, b]', 'e: [b]'],
  ['remove the last in flow style', remove('e', 1), 'e: [ a, b ] # c', 'e: [ a ] # c'],
  ['remove the last in JSON', remove('b'), '{\n\t"a": 1,\n\t"b": {\n\t\t"c": 2\n\t}\n}\n', '{\n\t"a": 1\n}\n'],
  ['remove what is not there', remove('x', 'y'), 'a: 1', 'a: 1'],
  ['append', append(['e'], { n: 'a', v: '1' }), 'e:\n  - b # c\nf: 1', 'e:\n  - b # c\n  - "n": a\n    v: "1"\nf: 1'],
  ['append to JSON', append(['e'], 'b'), '{"e": [\n  "a"\n]}', '{"e": [\n  "a",\n  "b"\n]}'],
  ['append to nothing', append([0, 'e'], 'a'), '- k: 1\r\n- 2\r\n', '- k: 1\r\n  e:\r\n  - a\r\n- 2\r\n'],
  ['append to null', append(['e'], 'a'), 'e: null\n', 'e:\n- a\n'],
  ['set a deep key', set(['m', 'a', 'b'], 'x'), 'm:\n  k: 1\nz: 2\n', 'm:\n  k: 1\n  a:\n    b: x\nz: 2\n'],
  ['set in an empty mapping', set(['m', 'a'], 1), 'm: {}\n', 'm:\n  a: 1\n'],
  ['set in an empty mapping of JSON', set(['m', 'a'], 1), '{"m": {}}', '{"m": { "a": 1 }}'],
  ['set a key that is there', set(['a'], 'y z'), "a: 'x' # c\n", "a: 'y z' # c\n"],
]
for (const [name, edit, before, after] of EDITS) t.equal(edit(before), after, name)

t.same(scalarsOf('a: [1, {b: "x"}]\nc: *d\n'), [
  { path: ['a', 0], value: '1' },
  { path: ['a', 1, 'b'], value: 'x' },
])
t.throws(() => removeAt('- &a x\n- *a\n', [0]), { code: 'refused' }, 'an anchor in use is not removed')
t.throws(() => appendItem('a: &x [1]\nb: *x\n', ['b'], 2), { code: 'refused' }, 'an alias is not edited')
t.throws(() => scalarsOf('a: 1\nkey: "hidden'), { message: /^(?!.*hidden).*on line 2/s }, 'an error does not quote')

t.test('any edit of any layout gives the data that was meant', async (t) => {
  const word = fc.oneof(fc.string(), fc.constantFrom('a\nb\n', '# c', '- d', 'e: f', '1', 'null', '[::1]:80'))
  const item = fc.oneof(word, fc.array(word, { maxLength: 2 }), fc.record({ name: word, value: word }))
  const layout = fc.constantFrom(
    (data) => dump(data),
    (data) => dump(data, { seqNoIndent: true, lineWidth: 10 }).replaceAll('\n', '\r\n'),
    (data) => dump(data, { flowLevel: 1 }),
    (data) => JSON.stringify(data, null, 2),
  )
  const property = fc.property(
    fc.array(item, { minLength: 1 }),
    fc.nat(),
    item,
    word,
    layout,
    (list, n, added, last, write) => {
      const text = write({ list, last: 'x' })
      const index = n % list.length
      const same = (edited, data) => JSON.stringify(load(edited)) === JSON.stringify(data)
      return (
        same(removeAt(text, ['list', index]), { list: list.toSpliced(index, 1), last: 'x' }) &&
        same(appendItem(text, ['list'], added), { list: [...list, added], last: 'x' }) &&
        same(setKey(text, ['last'], last), { list, last })
      )
    },
  )
  t.doesNotThrow(() => fc.assert(property, { numRuns: 100 }))
})

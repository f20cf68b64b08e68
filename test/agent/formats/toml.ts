import t from 'tap'
import { placeOf } from '#agent/formats/splice.ts'
import { removeTomlItems, setToml } from '#agent/formats/toml-edit.ts'
import { keyText, parseToml } from '#agent/formats/toml.ts'

t.test('TOML is read as people save it', async (t) => {
  const text = `\uFEFF# a = [\r\n[ a . "b.c" ] # note\r\n\tn = 1_000\r\nd.e = 'C:\\x'\r\nl = [\r\n "#", # one\r\n [true],\r\n]\r\ni = { j = "\\u00e9\\"" }\r\nm = """\r\nx"""\r\n[[r]]\r\nk = 1\r\n[[r]]\r\nk = 2`
  const { settings, errors } = parseToml(text)
  t.same(errors, [])
  t.same(
    settings.slice(0, 5).map(({ path, value }) => [keyText(path.slice(2)), value]),
    [
      ['n', 1000],
      ['d.e', 'C:\\x'],
      ['l', ['#', [true]]],
      ['i.j', 'é"'],
      ['m', 'x'],
    ],
  )
})

t.test('each error in TOML has its place, and the rest is still read', async (t) => {
  const text = 'a = tru\nb = 1\nb = 2\n[t]\nc = "secret\n[t]\nd = 1\n[u]\ne = 1 2\nf = 1\n'
  const { settings, errors } = parseToml(text)
  t.same(
    errors.map(({ at }) => placeOf(text, at)),
    ['line 1, column 5', 'line 3, column 1', 'line 5, column 5', 'line 6, column 1', 'line 9, column 7'],
  )
  t.same(
    settings.map(({ path }) => keyText(path)),
    ['b', 'u.f'],
  )
})

t.test('an edit of TOML changes only what it must', async (t) => {
  for (const [before, key, value, after] of [
    ["[a]\r\n\tb = 'x' # why\r\n", 'a.b', 'y', "[a]\r\n\tb = 'y' # why\r\n"],
    ['[a]\r\n\tb = 1 # why\r\n\r\n[c]\r\n', 'a.d', true, '[a]\r\n\tb = 1 # why\r\n\td = true\r\n\r\n[c]\r\n'],
    ['[a]\n  b = 1\n[c]\n', 'a.e.f', 1, '[a]\n  b = 1\n[a.e]\n  f = 1\n[c]\n'],
    ['[a]\nb.c = 1', 'a.b.d', 1, '[a]\nb.c = 1\nb.d = 1\n'],
    ['# note\n[a]\n', 'version', 2, 'version = 2\n# note\n[a]\n'],
    ['', 'a.b', ['x'], '[a]\n  b = ["x"]\n'],
    ['a = { b = 1 }\n', 'a.b', 2, 'a = { b = 2 }\n'],
  ])
    t.equal(setToml(before, key.split('.'), value), after)
  t.throws(() => setToml('a = { b = 1 }\n', ['a', 'c'], 1), /cannot be edited safely/)
  for (const [before, after] of [
    ['["x"]', '[]'],
    ['["x", "y", "x"]', '["y"]'],
    ['[\n  "x",\n  "y", # why\n]', '[\n  "y", # why\n]'],
  ])
    t.equal(
      removeTomlItems(`l = ${before}\n`, ['l'], (item) => item === 'x'),
      `l = ${after}\n`,
    )
})

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { loadYamlFile } from '#controller/files/yaml.ts'
import { evaluate, isTrue, render, Scope, toText } from '#controller/template/index.ts'
import { isError } from '#lib/errors.ts'

const fixtures = fileURLToPath(new URL('fixtures', import.meta.url))
const read = (name) => readFileSync(join(fixtures, name), 'utf8')
const { answers } = JSON.parse(read('answers.json'))
const values = loadYamlFile(join(fixtures, 'variables.yml'))
const scope = new Scope([{ values, templated: true }], { searchPath: [fixtures] })
const folder = t.testdir()
let files = 0

process.env.NODEMEND_TEST_VALUE = 'from the environment'

const runners = {
  expression: evaluate,
  condition: isTrue,
  value: render,
  file(source) {
    const path = join(folder, `${files++}.j2`)
    writeFileSync(path, source)
    return evaluate(`lookup('template', path)`, scope.with({ values: { path }, templated: false }))
  },
}

function answer(kind, line) {
  try {
    const result = runners[kind](line.replaceAll('⏎', '\n'), scope)
    return toText([result]).slice(1, -1).replaceAll(fixtures, '')
  } catch (error) {
    if (isError(error, 'undefined-variable')) return '<undefined>'
    if (isError(error, 'template-failed', 'invalid-template')) return '<error>'
    throw error
  }
}

for (const section of read('cases.txt').split(/^== /m).slice(1)) {
  const [title, ...lines] = section.split('\n').filter(Boolean)
  const [kind] = title.split(':')
  const results = lines.map((line) => ({ line, ansible: answers[kind][line], ours: answer(kind, line) }))
  t.strictSame(
    results.filter(({ ansible, ours }) => ansible !== ours),
    [],
    `${title}: ${lines.length} cases give Ansible's answer`,
  )
}

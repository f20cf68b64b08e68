import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import '#bin/register.ts'
import { loadOwnChecks } from '#controller/doctor/own-check-file.ts'
import { verdictOf } from '#controller/doctor/own-verdict.ts'
import { loadChecks } from '#controller/doctor/registry.ts'
import { packagePath } from '#controller/model/paths.ts'
import { Scope } from '#controller/template/index.ts'
import { formatPlace } from '#lib/errors.ts'
import { scratch } from '../../support/tree.ts'

const file = join(scratch(t), 'checks.yml')
const builtIn = await loadChecks()
const SOUND = '- id: mine\n  that: true\n  message: Wrong\n'

function load(text) {
  writeFileSync(file, text)
  return loadOwnChecks([file], builtIn)
}

t.test("a mistake in a user's check is told with its place and the next step", async (t) => {
  const mistakes = [
    ['id: mine\n', /1:1 .*must be a list.*Start each entry/],
    [SOUND + '  severty: note\n', /4:3 .*no keyword `severty`.*`severity`/],
    [SOUND + '  severity: fatal\n', /4:13 .*error, warning, note/],
    [SOUND.replace('mine', 'webhook'), /1:7 .*already.*our-webhook/],
    [SOUND + SOUND, /4:3 Two checks.*checks.yml:1:3/],
    [SOUND.replace('  that: true\n', ''), /1:3 .*no `that`/],
    [SOUND.replace('true', 'a | lenght'), /2:9 .*length/],
    [SOUND.replace('true', 'facts.kernal.running'), /2:9 .*no fact `kernal`.*`kernel`/],
    [SOUND + '  read: { a: /etc/hosts }\n', /4:14 .*\{ file: /],
    [SOUND + '  read: { a: { file: hosts } }\n', /4:22 .*absolute/],
    [SOUND + '  read: { a: { command: ls | wc } }\n', /4:25 .*Use `shell`/],
  ]
  for (const [text, expected] of mistakes) {
    try {
      t.fail(`accepted ${load(text)[0].id}`)
    } catch ({ place, message, hint }) {
      t.match(`${formatPlace(place)} ${message} ${hint}`, expected)
    }
  }
})

t.test("the manual's checks load, and a condition that cannot be evaluated does not pass", async (t) => {
  const page = readFileSync(packagePath('docs/own-checks.md'), 'utf8')
  t.ok(load([...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, block]) => block).join('')).length > 3)

  const verdict = (more, value) => {
    const [check] = load(`${SOUND.replace('true', 'queue >= 4096')}  read: { queue: { sysctl: a.b } }\n${more}`)
    return verdictOf(check, { node: { missing: {} }, scope: new Scope([]), values: { queue: value } })
  }
  t.same(verdict('', 4096), {})
  t.same(verdict('  when: queue is not none\n', null), {})
  t.match(verdict('', 128).finding, { severity: 'warning', evidence: ['`queue >= 4096` is false', 'a.b is 128'] })
  t.match(verdict('', null).gap, { why: /checks.yml:2:9: /, incomplete: true })
})

// Records what Ansible makes of the cases. See README.md.
import { writeFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { chooseCases } from './cases.ts'
import { siteOn } from './lab-site.ts'
import { playWithAnsible } from './play.ts'
import { stage } from './stage.ts'

const { values, positionals } = parseArgs({ options: { on: { type: 'string' } }, allowPositionals: true })

for (const testCase of chooseCases(positionals, ({ real_host }) => (values.on ? real_host : !real_host))) {
  const site = values.on ? await siteOn(values.on, testCase) : {}
  let played
  const hosts = await stage(testCase, site, async (...args) => (played = await playWithAnsible(...args)))
  const recording = { ansible: played.version, on: values.on ? 'real hosts' : 'a local connection', hosts }
  writeFileSync(testCase.recording, `${format(recording, 0)}\n`)
  console.log(`recorded ${testCase.name}`)
}

/** One line for each task and each file, so that a new recording makes a readable diff. */
function format(value, depth) {
  if (depth === 4 || typeof value !== 'object' || 'rescued' in value) return JSON.stringify(value)
  const members = Object.entries(value).filter(([, member]) => member !== undefined)
  const indent = ' '.repeat(depth)
  return `{\n${members.map(([key, member]) => `${indent} ${JSON.stringify(key)}: ${format(member, depth + 1)}`).join(',\n')}\n${indent}}`
}

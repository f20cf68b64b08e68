// Runs a whole project with Ansible and with nodemend, each on bare lab hosts, and compares. See README.md.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { createPatch } from 'diff'
import { ensureFleet, serve } from '../lab/lab.ts'
import { playWithAnsible, playWithNodemend } from './play.ts'
import { differencesOf, runProject } from './twins.ts'

const { values, positionals } = parseArgs({
  options: {
    on: { type: 'string' },
    kubernetes: { type: 'string' },
    recording: { type: 'string' },
    'only-record': { type: 'boolean' },
  },
  allowPositionals: true,
})
const [folder, ...args] = positionals
if (args.length === 0) throw new Error('Usage: project.ts [OPTIONS] FOLDER -- PLAYBOOK -i GROUPS [ARGUMENT...]')
const project = { folder: resolve(folder), args, machines: (values.on ?? 'h1,h2').split(',') }

if (!values.on) await ensureFleet(2)
await serve(values.kubernetes)
const isRecorded = values.recording && existsSync(values.recording)
const theirs = isRecorded
  ? JSON.parse(readFileSync(values.recording, 'utf8'))
  : await runProject(project, playWithAnsible)
if (values.recording) writeFileSync(values.recording, JSON.stringify(theirs))
summarise('Ansible', theirs)
if (values['only-record']) process.exit()

const ours = await runProject(project, playWithNodemend)
summarise('nodemend', ours)
const differences = differencesOf(theirs, ours)
for (const difference of differences) show(difference)
console.log(`${differences.length} differences`)
process.exitCode = differences.length > 0 ? 1 : 0

function summarise(program, runs) {
  for (const [index, { seconds, hosts }] of runs.entries()) {
    console.log(`${program}, run ${index + 1}: ${seconds.toFixed(1)} s`)
    for (const [host, { tasks, files, recap }] of Object.entries(hosts)) {
      const counts = Object.entries({ tasks: Object.keys(tasks).length, paths: Object.keys(files).length, ...recap })
      console.log(`  ${host}: ${counts.map((pair) => pair.join('=')).join(' ')}`)
      for (const [task, { status, result }] of Object.entries(tasks))
        if (status === 'failed') console.log(`    failed: ${task}: ${result.msg}`)
    }
  }
}

function show({ ansible, nodemend, ...where }) {
  const [before, after] = [ansible?.content, nodemend?.content]
  if (!before || !after || before === after) return console.log(JSON.stringify({ ...where, ansible, nodemend }))
  console.log(createPatch(`run ${where.run}, ${where.host}:${where.file}`, before, after, 'Ansible', 'nodemend'))
}

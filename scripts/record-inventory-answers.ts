// Records what ansible-core answers to test/controller/inventory/cases.ts, so that the tests need no Ansible.
// Usage: [ANSIBLE_BIN=/path/to/bin] node --import=tsx scripts/record-inventory-answers.ts
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { enterDirectoryWith } from '../test/controller/files/scratch.ts'
import { CASES } from '../test/controller/inventory/cases.ts'

const bin = process.env.ANSIBLE_BIN ? resolve(process.env.ANSIBLE_BIN) : ''
const version = ask('ansible-inventory', ['--version']).split('\n')[0]
const answers = Object.fromEntries(Object.entries(CASES).map(([name, question]) => [name, record(question)]))
const target = new URL('../test/controller/inventory/fixtures/answers.json', import.meta.url)
writeFileSync(target, JSON.stringify({ version, answers }, null, 1) + '\n')

function record({ files, sources = ['hosts'], playbookDir, extraVars = [], patterns = [], limits = [] }) {
  enterDirectoryWith({ ...files, 'ansible.cfg': '[inventory]\nany_unparsed_is_failed = true\n' })
  const common = [
    ...sources.flatMap((source) => ['-i', source]),
    ...extraVars.flatMap((text) => ['-e', text]),
    ...(playbookDir ? ['--playbook-dir', playbookDir] : []),
  ]
  return {
    list: JSON.parse(ask('ansible-inventory', [...common, '--list'])),
    graph: ask('ansible-inventory', [...common, '--graph']).trimEnd(),
    hosts: Object.fromEntries([
      ...patterns.map((pattern) => [pattern, listHosts([...common, pattern])]),
      ...limits.map((limit) => [limit, listHosts([...common, '--limit', limit, 'all'])]),
    ]),
  }
}

function listHosts(args) {
  const [, ...hosts] = ask('ansible', [...args, '--list-hosts'])
    .trim()
    .split(/\n\s*/)
  return hosts.join(' ')
}

function ask(program, args) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, LC_ALL: 'C.UTF-8' }
  return execFileSync(join(bin, program), args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] })
}

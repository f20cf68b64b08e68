// How many playbooks of public projects load. See README.md.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { nodemend } from '../support/cli.ts'

/** `from` is where the project is run, and `playbooks` matches its entry playbooks there. Without that it is a role. */
const PROJECTS = {
  'kubernetes-sigs/kubespray': {
    playbooks: /^(cluster|scale|reset|upgrade-cluster|remove-node|recover-control-plane)\.yml/,
  },
  'geerlingguy/ansible-role-kubernetes': {},
  'geerlingguy/ansible-role-containerd': {},
  'geerlingguy/ansible-role-ntp': {},
  'lablabs/ansible-role-rke2': {},
  'kairen/kubeadm-ansible': { playbooks: /^(reset-)?site\.yaml/ },
  'k3s-io/k3s-ansible': { playbooks: /^playbooks\/[^/]+\.yml/ },
  'easzlab/kubeasz': { playbooks: /^playbooks\/[^/]+\.yml/, roles: 'roles' },
  'kubernetes-sigs/image-builder': { from: 'images/capi', playbooks: /^ansible\/(node|firstboot|python)\.yml/ },
  'cyclops-k8s/ansible-kubernetes': { playbooks: /^(install|reset|upgrade|recover-[\w-]+)\.yaml/ },
  'ReSearchITEng/kubeadm-playbook': { playbooks: /^(all_\w+|only_\w+|pre_sanity|site)\.yml/ },
  'GlueOps/ansible-kubeadm': { from: 'ansible', playbooks: /^playbooks\/[^/]+\.yaml/, roles: 'roles' },
  'fudoge/ansible-kubeadm': { from: 'ansible', playbooks: /^k8s-install\.yml/ },
}

const { values, positionals } = parseArgs({ options: { verbose: { type: 'boolean' } }, allowPositionals: true })
const [checkouts, ...chosen] = positionals
if (!checkouts) throw new Error('Name the folder that holds the projects, each in OWNER/NAME.')
const scratch = mkdtempSync(join(tmpdir(), 'nodemend-survey-'))
process.on('exit', () => rmSync(scratch, { recursive: true }))

const total = { accepted: 0, loaded: 0, withoutWarnings: 0 }
for (const [name, { from = '', playbooks, roles }] of Object.entries(PROJECTS)) {
  if (chosen.length > 0 && !chosen.some((word) => name.includes(word))) continue
  const cwd = resolve(checkouts, name, from)
  if (!existsSync(cwd)) throw new Error(`There is no ${cwd}.`)
  const env = roles ? { ANSIBLE_ROLES_PATH: join(cwd, roles) } : {}
  const entries = playbooks
    ? readdirSync(cwd, { recursive: true }).filter((path) => playbooks.test(path))
    : [playOf(cwd)]
  for (const playbook of entries.sort()) {
    const args = [playbook, '--syntax-check', '-i', 'localhost,']
    const label = `${name} ${basename(playbook)}`
    const options = { cwd, env: { ...process.env, ...env, LC_ALL: 'C.UTF-8' }, encoding: 'utf8' } as const
    const ansible = spawnSync('ansible-playbook', args, options)
    if (ansible.error) throw ansible.error
    if (ansible.status !== 0) {
      console.log(`${label}: Ansible refuses it. ${/\[ERROR\]: (.*)/.exec(ansible.stderr)?.[1]}`)
      continue
    }
    const { status, events } = await nodemend(['run', ...args, '--json'], { cwd, env })
    const [errors, warnings] = ['error', 'warning'].map((type) => events.filter((event) => event.type === type))
    total.accepted++
    if (status === 0) total.loaded++
    if (status === 0 && warnings.length === 0) total.withoutWarnings++
    console.log(`${label}: ${status === 0 ? 'loads' : 'DOES NOT LOAD'}, with ${warnings.length} warnings`)
    for (const { error } of errors) console.log(`  ${error.message} (${error.place?.file}:${error.place?.line})`)
    if (values.verbose) for (const { message } of warnings) console.log(`  warning: ${message.replaceAll('\n', ' ')}`)
  }
}
console.log(`${total.loaded} of ${total.accepted} load, ${total.withoutWarnings} of them without a warning.`)

function playOf(role) {
  const path = join(scratch, `${basename(dirname(role))}-${basename(role)}.yml`)
  writeFileSync(path, JSON.stringify([{ hosts: 'all', roles: [role] }]))
  return path
}

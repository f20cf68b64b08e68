import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { installAnsible } from '../ansible/install.ts'
import { onLab, TASKS, type Fleet } from './fleet.ts'
import { PLAYBOOK, requireUnchanged, type Measurement } from './measure.ts'

const MITOGEN = '/var/tmp/ansible-mitogen'

export const WITH_MITOGEN = {
  ANSIBLE_STRATEGY: 'mitogen_linear',
  ANSIBLE_STRATEGY_PLUGINS: join(MITOGEN, 'ansible_mitogen/plugins/strategy'),
}

export function installMitogen(): void {
  if (existsSync(MITOGEN)) return
  const [debian, draft] = [`${MITOGEN}.debian`, `${MITOGEN}.part`]
  rmSync(debian, { recursive: true, force: true })
  const args = ['--quiet', '--variant=extract', '--include=ansible-mitogen', 'trixie', debian]
  execFileSync('mmdebstrap', args, { stdio: ['ignore', 2, 2] })
  // By themselves, since Debian's Ansible beside them would shadow the one that is measured.
  for (const name of ['mitogen', 'ansible_mitogen'])
    cpSync(join(debian, 'usr/lib/python3/dist-packages', name), join(draft, name), { recursive: true })
  renameSync(draft, MITOGEN)
  rmSync(debian, { recursive: true })
}

export async function runAnsible(fleet: Fleet, settings: Record<string, string> = {}): Promise<Measurement> {
  const run = await onLab(fleet, [join(installAnsible(), 'ansible-playbook'), '-i', fleet.inventory, PLAYBOOK], {
    ANSIBLE_FORKS: String(fleet.hosts.length),
    ANSIBLE_PIPELINING: '1',
    ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
    ...settings,
  })
  const recaps = [...run.stdout.matchAll(/^\S+ +: (ok=.*)/gm)].map(([, counts]) =>
    Object.fromEntries([...counts.matchAll(/(\w+)=(\d+)/g)].map(([, name, count]) => [name, Number(count)])),
  )
  requireUnchanged(recaps, fleet.hosts.length, TASKS)
  return run
}

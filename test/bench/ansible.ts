import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { onLab, TASKS, type Fleet } from './fleet.ts'
import { PLAYBOOK, requireUnchanged, type Measurement } from './measure.ts'

const ANSIBLE = '/var/tmp/ansible'
const MITOGEN = '/var/tmp/ansible-mitogen'

export const WITH_MITOGEN = {
  ANSIBLE_STRATEGY: 'mitogen_linear',
  ANSIBLE_STRATEGY_PLUGINS: join(MITOGEN, 'ansible_mitogen/plugins/strategy'),
}

export function installAnsible(): void {
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: ['ignore', 2, 2] })
  if (!existsSync(join(ANSIBLE, 'bin/ansible-playbook')))
    run('micromamba', 'create', '-q', '-y', '-p', ANSIBLE, '-c', 'conda-forge', 'ansible-core=2.19.3')
  if (existsSync(MITOGEN)) return
  const [debian, draft] = [`${MITOGEN}.debian`, `${MITOGEN}.part`]
  rmSync(debian, { recursive: true, force: true })
  run('mmdebstrap', '--quiet', '--variant=extract', '--include=ansible-mitogen', 'trixie', debian)
  // By themselves, since Debian's Ansible beside them would shadow the one that is measured.
  for (const name of ['mitogen', 'ansible_mitogen'])
    cpSync(join(debian, 'usr/lib/python3/dist-packages', name), join(draft, name), { recursive: true })
  renameSync(draft, MITOGEN)
  rmSync(debian, { recursive: true })
}

export async function runAnsible(fleet: Fleet, settings: Record<string, string> = {}): Promise<Measurement> {
  const run = await onLab(fleet, [join(ANSIBLE, 'bin/ansible-playbook'), '-i', fleet.inventory, PLAYBOOK], {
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

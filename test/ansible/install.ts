import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'

const FOLDER = '/var/tmp/ansible'
const PACKAGES = ['ansible-core=2.19.3', 'ansible=12.0.0', 'netaddr', 'jmespath', 'passlib']

/** Installs Ansible and its collections, once. Gives the folder of its programs. */
export function installAnsible(): string {
  const programs = join(FOLDER, 'bin')
  if (existsSync(join(programs, 'ansible-community'))) return programs
  const args = ['create', '-q', '-y', '-p', FOLDER, '-c', 'conda-forge', ...PACKAGES]
  execFileSync('micromamba', args, { stdio: ['ignore', 2, 2] })
  return programs
}

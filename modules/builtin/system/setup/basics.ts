import { kernel } from '#agent/os/kernel.ts'
import { parseJson, type Dict } from '#lib/data.ts'
import { nameFacts, runningName } from '../host-name.ts'
import { findPackageManager, hasSystemd } from '../programs.ts'
import { readFact, rows, type Collector } from './source.ts'

export const platform: Collector = (host) => ({
  system: 'Linux',
  ...nameFacts(host.files, runningName(host)),
  machine_id: readFact(host.files, '/etc/machine-id'),
})

export const packageManager: Collector = ({ files }) => {
  if (files.stat('/run/ostree-booted')) return { pkg_mgr: 'atomic_container' }
  const name = findPackageManager(files)
  return { pkg_mgr: name === 'dnf' && files.lstat('/usr/bin/dnf')?.target?.endsWith('dnf5') ? 'dnf5' : name }
}

export const serviceManager: Collector = (host) => ({ service_mgr: hasSystemd(host) ? 'systemd' : 'service' })

/** The version is in the name of systemd's own library. */
export const systemd: Collector = (host) => {
  const folders = ['/usr/lib/systemd', '/usr/lib64/systemd', `/usr/lib/${kernel.machine()}-linux-gnu/systemd`]
  const [, version] = /libsystemd-shared-(\d+)/.exec(folders.flatMap((folder) => host.files.list(folder)).join()) ?? []
  return version && hasSystemd(host) ? { systemd: { version: Number(version) } } : {}
}

export const hostKeys: Collector = ({ files }) => {
  const facts: Dict = {}
  for (const kind of ['dsa', 'rsa', 'ecdsa', 'ed25519']) {
    const [type, key] = readFact(files, `/etc/ssh/ssh_host_${kind}_key.pub`)?.split(/\s+/) ?? []
    if (key)
      Object.assign(facts, { [`ssh_host_key_${kind}_public`]: key, [`ssh_host_key_${kind}_public_keytype`]: type })
  }
  return facts
}

export const account: Collector = ({ files, user }) => {
  const entries = (readFact(files, '/etc/passwd') ?? '').split('\n').map((line) => line.split(':'))
  const entry = entries.find(([name]) => name === user.name)
  return {
    user_id: user.name,
    user_uid: user.uid,
    user_gid: user.gid,
    user_dir: user.home,
    user_gecos: entry?.[4],
    user_shell: entry?.[6],
    effective_user_id: user.uid,
    effective_group_id: user.gid,
    real_user_id: user.uid,
    real_group_id: user.gid,
  }
}

export const env: Collector = ({ environment }) => ({ env: environment })

export const dns: Collector = ({ files }) => {
  const lines = rows(files, '/etc/resolv.conf')
  const values = (key: string) => lines.flatMap(([first, ...rest]) => (first === key ? rest : []))
  const options = values('options').map((option) => [option.split(':')[0], option.split(':')[1] ?? true])
  return {
    dns: {
      ...(values('nameserver').length > 0 && { nameservers: values('nameserver') }),
      ...(values('search').length > 0 && { search: values('search') }),
      ...(values('domain').length > 0 && { domain: values('domain').at(-1) }),
      ...(values('sortlist').length > 0 && { sortlist: values('sortlist') }),
      ...(options.length > 0 && { options: Object.fromEntries(options) }),
    },
  }
}

/** A `.fact` file holds JSON or INI, or is a program that prints either. */
export const localFacts: Collector = async ({ files, live, query }, { fact_path, gather_timeout }) => {
  const local: Dict = {}
  for (const name of files.list(fact_path).filter((file) => file.endsWith('.fact'))) {
    const path = `${fact_path}/${name}`
    const isProgram = (files.stat(path)?.mode ?? 0) & 0o100
    if (isProgram && !live) continue
    const text = isProgram ? (await query([path], { timeout: gather_timeout })).stdout : readFact(files, path)
    local[name.slice(0, -'.fact'.length)] = parseFactFile(text ?? '') ?? `${path} gave neither JSON nor INI`
  }
  return { local }
}

function parseFactFile(text: string): unknown {
  const json = parseJson(text)
  if (json !== undefined) return json

  const sections = [...text.matchAll(/^\[(.+)\]\s*$((?:\n(?!\[).*)*)/gm)].map(([, section, body]) => {
    const pairs = [...body!.matchAll(/^([^#;\s][^=:\n]*)[=:](.*)/gm)]
    return [section, Object.fromEntries(pairs.map(([, key, value]) => [key!.trim().toLowerCase(), value!.trim()]))]
  })
  return sections.length > 0 ? Object.fromEntries(sections) : undefined
}

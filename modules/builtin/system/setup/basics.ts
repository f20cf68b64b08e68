import { kernel } from '#agent/os/kernel.ts'
import { parseJson, type Dict } from '#lib/data.ts'
import { findPackageManager, hasProgram } from '../programs.ts'
import { readFact, rows, settings, type Collector } from './source.ts'

export const platform: Collector = ({ files, live }) => {
  const nodename = readFact(files, live ? '/proc/sys/kernel/hostname' : '/etc/hostname') ?? ''
  const names = rows(files, '/etc/hosts').find((row) => row.includes(nodename)) ?? []
  const fqdn = names.slice(1).find((name) => name.includes('.')) ?? nodename
  return {
    system: 'Linux',
    nodename,
    hostname: nodename.split('.')[0],
    fqdn,
    domain: fqdn.split('.').slice(1).join('.'),
    machine_id: readFact(files, '/etc/machine-id'),
    pkg_mgr: findPackageManager(files),
    service_mgr: (live ? files.stat('/run/systemd/system') : hasProgram(files, 'systemctl')) ? 'systemd' : 'service',
  }
}

export const runningKernel: Collector = ({ files }) => {
  const machine = kernel.machine()
  const words = (readFact(files, '/proc/cmdline') ?? '').split(' ').filter(Boolean)
  const enforcing = readFact(files, '/sys/fs/selinux/enforce')
  const mode = enforcing === '1' ? 'enforcing' : 'permissive'
  const policy = settings(files, '/etc/selinux/config')
  return {
    kernel: readFact(files, '/proc/sys/kernel/osrelease'),
    kernel_version: readFact(files, '/proc/sys/kernel/version'),
    machine,
    architecture: machine.replace(/^i\d86$/, 'i386'),
    userspace_bits: /64|s390x/.test(machine) ? '64' : '32',
    cmdline: Object.fromEntries(words.map((word) => [word.split('=')[0], /=(.*)/.exec(word)?.[1] ?? true])),
    fips: readFact(files, '/proc/sys/crypto/fips_enabled') === '1',
    apparmor: { status: files.list('/sys/kernel/security').includes('apparmor') ? 'enabled' : 'disabled' },
    selinux: enforcing
      ? { status: 'enabled', mode, config_mode: policy.SELINUX, type: policy.SELINUXTYPE }
      : { status: 'disabled' },
  }
}

export const account: Collector = ({ files, user, environment }) => {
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
    env: environment,
  }
}

export const dns: Collector = ({ files }) => {
  const lines = rows(files, '/etc/resolv.conf')
  const values = (key: string) => lines.flatMap(([first, ...rest]) => (first === key ? rest : []))
  const options = values('options').map((option) => [option.split(':')[0], option.split(':')[1] ?? true])
  return {
    dns: {
      ...(values('nameserver').length > 0 && { nameservers: values('nameserver') }),
      ...(values('search').length > 0 && { search: values('search') }),
      ...(values('domain').length > 0 && { domain: values('domain').at(-1) }),
      ...(options.length > 0 && { options: Object.fromEntries(options) }),
    },
  }
}

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']

export const dateTime: Collector = () => {
  const now = new Date()
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString()
  const [year, month, day, hour, minute, second, millis] = local.split(/\D/)
  const basic = `${year}${month}${day}T${hour}${minute}${second}`
  const epoch = String(Math.floor(now.getTime() / 1000))
  return {
    date_time: {
      year,
      month,
      day,
      hour,
      minute,
      second,
      date: local.slice(0, 10),
      time: local.slice(11, 19),
      weekday: WEEKDAYS[now.getDay()],
      weekday_number: String(now.getDay()),
      epoch,
      epoch_int: epoch,
      iso8601: now.toISOString().replace(/\.\d+/, ''),
      iso8601_micro: now.toISOString().replace('Z', '000Z'),
      iso8601_basic: `${basic}${millis}000`,
      iso8601_basic_short: basic,
      tz_offset: /GMT([+-]\d{4})/.exec(now.toString())?.[1],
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

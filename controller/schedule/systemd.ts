import { mkdirSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { listIfThere } from '#lib/stored.ts'
import { outputFile } from '../report/output-file.ts'
import { timeFieldsOf, type TimeField } from './interval.ts'
import { runTool, type Job, type JobKind, type Scheduler } from './job.ts'

const KINDS = {
  check: {
    prefix: 'nodemend-drift-',
    title: 'drift check',
    service: '# Drift and unreachable hosts are what a check reports, not faults of its own.\nSuccessExitStatus=2 3\n',
    timer: '',
  },
  backup: {
    prefix: 'nodemend-',
    title: 'backup',
    service: '',
    timer: '# A backup that was missed while the machine was off is made when it starts.\nPersistent=true\n',
  },
}
/** Seconds past the deadline after which systemd ends a check. Notifications may still be retried until then. */
const GRACE = 60

/** A timer and its service: the system's for root, and otherwise the user's own. */
export function systemd(unitDir?: string, kind: JobKind = 'check'): Scheduler {
  const { prefix } = KINDS[kind]
  const unitName = (name: string, type: string) => `${prefix}${name}.${type}`
  const isRoot = process.getuid?.() === 0
  const ownUnits = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user')
  const folder = resolve(unitDir ?? (isRoot ? '/etc/systemd/system' : ownUnits))
  const scope = isRoot ? [] : ['--user']
  const systemctl = (...args: string[]) => runTool(['systemctl', ...scope, ...args])
  const pathOf = (name: string, type: string) => join(folder, unitName(name, type))
  const filesOf = (job: Job) =>
    Object.entries(unitsOf(job, KINDS[kind])).map(([type, text]) => ({ path: pathOf(job.name, type), text }))
  return {
    text: (job) =>
      filesOf(job)
        .map(({ path, text }) => `# ${path}\n${text}`)
        .join('\n'),
    installed: () => listIfThere(folder).flatMap((file) => new RegExp(`^${prefix}(.+)\\.timer$`).exec(file)?.[1] ?? []),
    install(job) {
      const timer = unitName(job.name, 'timer')
      // Without a systemd to answer, no file is left behind.
      systemctl('show', '--property=Version')
      mkdirSync(folder, { recursive: true })
      for (const { path, text } of filesOf(job)) outputFile('--unit-dir', path, 0o644)(text)
      systemctl('daemon-reload')
      systemctl('enable', timer)
      systemctl('restart', timer)
      return [
        `Installed and started ${pathOf(job.name, 'timer')}.`,
        `Its news is in \`${['journalctl', ...scope, '-u', unitName(job.name, 'service')].join(' ')}\`.`,
        ...(isRoot ? [] : ['It fires while you are logged out only after `loginctl enable-linger`.']),
      ].join('\n')
    },
    remove(name) {
      systemctl('disable', '--now', unitName(name, 'timer'))
      for (const type of ['timer', 'service']) rmSync(pathOf(name, type), { force: true })
      systemctl('daemon-reload')
      return `Removed ${pathOf(name, 'timer')} and its service.`
    },
  }
}

function unitsOf(
  { name, minutes, deadline, folder, argv }: Job,
  kind: (typeof KINDS)[JobKind],
): Record<'service' | 'timer', string> {
  const { minute, hour } = timeFieldsOf(minutes, name)
  // systemd reads the name of the program by rules of its own, and refuses some that a path may have.
  const command = /^[\w./-]+$/.test(argv[0]!) ? argv : ['/usr/bin/env', ...argv]
  const service = `[Unit]
Description=nodemend ${kind.title} ${name}
After=network-online.target

[Service]
Type=oneshot
WorkingDirectory=${join(folder, '/').replaceAll('%', '%%')}
ExecStart=${command.map(quote).join(' ')}
${kind.service}TimeoutStartSec=${deadline + GRACE}
Nice=10
`
  const timer = `[Unit]
Description=nodemend ${kind.title} ${name}

[Timer]
OnCalendar=*-*-* ${field(hour)}:${field(minute)}:00
AccuracySec=1s
${kind.timer}
[Install]
WantedBy=timers.target
`
  return { service, timer }
}

function field({ first, step }: TimeField): string {
  return step === 1 ? '*' : `${String(first).padStart(2, '0')}${step ? `/${step}` : ''}`
}

function quote(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word
  return `"${word.replace(/[\\"]/g, '\\$&').replace(/[%$]/g, '$&$&')}"`
}

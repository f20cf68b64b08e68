import type { Files, Host } from '#agent/api/host.ts'
import { readFact, rows } from './setup/source.ts'

export const RUNNING_NAME = '/proc/sys/kernel/hostname'

export function runningName({ files, live }: Host): string {
  return readFact(files, live ? RUNNING_NAME : '/etc/hostname') ?? ''
}

/** The full name comes from /etc/hosts alone, since a name server may be down. */
export function nameFacts(files: Files, nodename: string) {
  const names = rows(files, '/etc/hosts').find((row) => row.includes(nodename)) ?? []
  const fqdn = names.slice(1).find((name) => name.includes('.')) ?? nodename
  return { nodename, hostname: nodename.split('.')[0], fqdn, domain: fqdn.split('.').slice(1).join('.') }
}

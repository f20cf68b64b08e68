import { PART } from '#controller/doctor/check.ts'
import type { Facts } from '#protocol/health.ts'
import { partsOf } from '../parts.ts'

export function fixPki(host: string) {
  return { playbook: 'fix-pki', hosts: [host] }
}

/** The path is among them, for what another check finds wrong with the same file. */
export function partsLacking({ name, path, users }: Facts['credentials'][number]): string[] {
  const parts = users.flatMap((user) => (user === 'kubelet' ? [PART.kubelet, PART.readiness] : partsOf(user)))
  // nodemend asks the API server with admin.conf.
  return [
    path,
    ...parts,
    ...(name === 'admin.conf' ? ['kube-apiserver'] : []),
    ...(name.startsWith('sa.') ? [PART.tokens] : []),
  ]
}

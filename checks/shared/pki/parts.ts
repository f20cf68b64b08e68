import { basename } from 'node:path'
import { PART } from '#controller/doctor/check.ts'

/** What stops working when the certificate or kubeconfig at this path is no good. */
export function partsUsing(path: string): string[] {
  const name = basename(path)
  if (path.includes('/etcd/')) return ['etcd', 'kube-apiserver']
  if (name === 'ca.crt') return ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', PART.readiness]
  if (/^(?:apiserver|front-proxy|admin\.conf)/.test(name)) return ['kube-apiserver']
  if (/^(?:controller-manager|scheduler)\.conf$/.test(name)) return [`kube-${basename(name, '.conf')}`]
  return name === 'kubelet.conf' ? [PART.kubelet, PART.readiness] : []
}

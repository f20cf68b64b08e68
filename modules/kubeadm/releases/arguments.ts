import type { Body } from '#protocol/messages.ts'
import { argType, optional, path, required } from '#protocol/spec.ts'

export const PROGRAMS = ['kubeadm', 'kubelet', 'kubectl']

/** Always with its `v` afterwards. */
const release = argType('a version with its patch level, such as 1.34.3', (value) => {
  const numbers = /^v?(1\.(?:0|[1-9]\d*)\.(?:0|[1-9]\d*))$/.exec(String(value).trim())?.[1]
  return numbers && `v${numbers}`
})
const webAddress = argType('a URL such as https://mirror.example/kubernetes', (value) =>
  /^https?:\/\/[\w.~:/@%+[\]-]+$/.test(String(value)) ? String(value) : undefined,
)

export const version = required(release, 'The version of Kubernetes.')

export const origin = {
  package_repository: optional(webAddress, 'A mirror of pkgs.k8s.io. By default, the one that the host uses.'),
  binaries_dir: optional(path, 'A folder on the controller with the programs, in place of packages.'),
}

export const newest = optional(release, "A later version, whose repository has the key if this one's has expired.")

/** The programs of `binaries_dir`, by name. */
export interface Offered {
  binaries?: Record<string, Body>
}

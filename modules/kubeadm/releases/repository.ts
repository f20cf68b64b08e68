// What apt's and dnf's repositories of Kubernetes have in common: there is one for each minor version.
import type { Change } from '#agent/api/plan.ts'
import { refuse } from '#lib/errors.ts'
import { compareVersions, minorOf, releaseIn } from '#lib/release.ts'
import { listSome } from '#lib/words.ts'
import type { Command } from '#protocol/change.ts'

export const UPSTREAM = 'https://pkgs.k8s.io'
const MINOR = /\/v1\.\d+(?:\/(?:deb|rpm))?(?:\/|$)/

export interface Wanted {
  /** Its minor version chooses the repository. */
  version: string
  package_repository?: string
  newest?: string
}

/** It has been read without changing the host. */
export interface Repository {
  url: string
  /** The full versions of each package, such as 1.34.3-1.1. */
  offers: Record<string, string[]>
  warnings: string[]
  /** Verifies packages and unpacks them below a folder. */
  unpack: (packages: Record<string, string>, folder: string) => Command
  /** Points the host at it, and installs them. What was held is held again, and so is what is new. */
  install: (packages: Record<string, string>) => Promise<Change[]>
}

/** `base` is the URL of any minor version's repository, or the top of a mirror. */
export function urlFor(base: string, version: string, kind: 'deb' | 'rpm'): string {
  const top = base.replace(new RegExp(`${MINOR.source}.*|/+$`), '')
  const stable = MINOR.test(base) || /\/stable:?$/.test(top) ? top : `${top}/core:/stable:`
  return `${stable}/v1.${minorOf(version)}/${kind}/`
}

/** CRI-O has repositories of the same shape. */
export function kubernetesUrlIn(text: string): string | undefined {
  return text.match(/https?:\/\/\S+\/v1\.\d+\/(?:deb|rpm)\/?(?=\s|$)/g)?.find((url) => !url.includes('cri-o'))
}

/** Of several that a host lists, the one for that version, or else the newest. */
export function closest<T extends { url: string }>(entries: T[], version: string): T | undefined {
  const minor = ({ url }: T) => minorOf(MINOR.exec(url)![0].slice(1))
  return entries.find((entry) => minor(entry) === minorOf(version)) ?? entries.sort((a, b) => minor(b) - minor(a))[0]
}

/** From lines that start with a name and a version. */
export function offersIn(listing: string): Repository['offers'] {
  const offers: Repository['offers'] = {}
  for (const [, name, full] of listing.matchAll(/^ *(kube\w+)[ |]+(1\.\S+)/gm)) (offers[name!] ??= []).push(full!)
  return offers
}

/** The versions of which it has both kubeadm and kubelet, newest first. */
export function releasesIn({ offers: { kubeadm = [], kubelet = [] } }: Repository): string[] {
  const releases = (all: string[]) => all.flatMap((full) => (full.includes('~') ? [] : (releaseIn(full) ?? [])))
  const both = releases(kubeadm).filter((each) => releases(kubelet).includes(each))
  return [...new Set(both)].sort((a, b) => compareVersions(b, a))
}

/** The latest revision of each package of that version. */
export function packagesOf(repository: Repository, names: string[], version: string): Record<string, string> {
  const fullVersion = (name: string) =>
    repository.offers[name]
      ?.filter((full) => full.startsWith(`${version.slice(1)}-`))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))[0] ??
    refuse(
      `${shown(repository.url)} has no ${name} ${version}`,
      `Choose a version that it has: ${listSome(releasesIn(repository)) || 'none'}.`,
    )
  return Object.fromEntries(names.map((name) => [name, fullVersion(name)]))
}

export function refuseUnreadable(url: string, output: string): never {
  refuse(
    `The packages of ${shown(url)} cannot be fetched: ${shown(output.trim().split('\n').slice(-4).join(' '))}`,
    'Check the version and the way there. Name a mirror with `package_repository`, or use `binaries_dir`.',
  )
}

/** Without a password. */
export function shown(text: string): string {
  return text.replace(/(?<=\/\/)[^/\s]*@/g, '')
}

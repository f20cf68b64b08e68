import { isUtf8 } from 'node:buffer'
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { sha256 } from '#lib/data.ts'
import { compileGlob } from '#lib/glob.ts'
import { LAB_STATE } from '../lab/machine.ts'

const LEFT_OUT = [
  ['/var/log', '/var/cache', '/var/lib/apt/lists', '/var/lib/dpkg/*-old', '*/__pycache__', '/root/.kube/cache'],
  // The state of running programs.
  ['*/systemd-private-*', '/var/lib/etcd/member', '/var/lib/docker', '/var/lib/kubelet/*_pods_state'],
  // Pods bring these about in their own time.
  ['/var/lib/kubelet/pods', '/var/lib/cni', '/etc/cni/net.d/10-lab.conf', '/usr/lib/modules'],
  // What Ansible and nodemend keep for themselves.
  ['/root/.ansible', '/var/lib/nodemend'],
  // gpg makes this when Ansible's apt_key calls it.
  ['/root/.gnupg'],
].flatMap((globs) => globs.map((glob) => compileGlob(glob)))

/** What each cluster makes anew. */
const RANDOM: [RegExp, string][] = [
  [/(?<=-----BEGIN (?!PGP)[A-Z ]+-----)[^-]+/g, '<PEM>'],
  [/(?<=-data: )\S+/g, '<PEM>'],
  [/^\{"crv":"P-256".*/g, "<Docker's key>"],
  [/\.\d+\.[\d-]+@[\d:]+~$/g, '.<backup>'],
  [/(?<=kubelet-client-)[\d-]+(?=\.pem)/g, '<time>'],
]

/** Gives a function that tells what has been written on a lab host since this call. */
export function watchFiles(host: string) {
  const before = filesWritten(host)
  return () => {
    const now = filesWritten(host)
    const paths = Object.keys({ ...before, ...now }).filter((path) => !isDeepStrictEqual(before[path], now[path]))
    return Object.fromEntries(paths.map((path) => [path, now[path] ?? 'as in the image']))
  }
}

/** Each path at which a lab host differs from its image. Those are all in the upper folder of its overlay. */
function filesWritten(host: string) {
  const [upper, image] = [join(LAB_STATE, 'run/hosts', host, 'upper'), join(LAB_STATE, 'run/rootfs')]
  const below = (folder: string) =>
    readdirSync(upper + folder, { withFileTypes: true })
      .map((entry) => ({ path: `${folder}/${entry.name}`, entry }))
      .filter(({ path }) => !LEFT_OUT.some((glob) => glob.test(path)))
      .flatMap(({ path, entry }) => [path, ...(entry.isDirectory() ? below(path) : [])])
  return Object.fromEntries(
    below('').flatMap((path) => {
      const now = describe(upper + path)
      return now && !isDeepStrictEqual(now, describe(image + path)) ? [[steady(path), now]] : []
    }),
  )
}

function describe(path: string) {
  const stat = lstatSync(path, { throwIfNoEntry: false })
  if (!stat) return undefined
  if (stat.isCharacterDevice()) return 'removed'
  if (stat.isSymbolicLink()) return { link: steady(readlinkSync(path)) }
  const details = { mode: stat.mode.toString(8), owner: `${stat.uid}:${stat.gid}` }
  if (!stat.isFile()) return details
  const bytes = readFileSync(path)
  return { ...details, content: bytes.length < 65_536 && isUtf8(bytes) ? steady(bytes.toString()) : sha256(bytes) }
}

function steady(text: string): string {
  return RANDOM.reduce((result, [pattern, placeholder]) => result.replace(pattern, placeholder), text)
}

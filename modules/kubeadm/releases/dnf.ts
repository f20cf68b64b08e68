// Kubernetes from dnf. The repository is read with a cache of its own, so that looking changes nothing.
import type { Change, Host } from '#agent/api/plan.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import type { ChangeOf, Command } from '#protocol/change.ts'
import { partsIn } from '../../builtin/packages/apt-paths.ts'
import { command, PACKAGE_ENV } from '../../builtin/packages/tools.ts'
import { closest, kubernetesUrlIn, offersIn, refuseUnreadable, UPSTREAM, urlFor } from './repository.ts'
import type { Repository, Wanted } from './repository.ts'

const FOLDER = '/etc/yum.repos.d'
const LOCK_FILES = ['/etc/dnf/plugins/versionlock.list', '/etc/dnf/versionlock.toml']
/** dnf 4 knows `all`, and dnf 5 the star. */
const DESPITE_EXCLUDES = '--setopt=disable_excludes=all,*'
const OWN_DNF = `set -e; work=$(mktemp -d); trap 'rm -rf "$work"' EXIT; cat >"$work/kubernetes.repo"
own() { dnf -q -y --setopt={repos,cache,log,persist}dir="$work" --setopt='*.skip_if_unavailable=0' '${DESPITE_EXCLUDES}' "$@"; }`
const LIST = `own repoquery --arch "$(uname -m)" --queryformat $'%{name} %{version}-%{release}\\n' kubeadm kubelet kubectl`
/** With a root folder of its own, dnf would want every dependency. rpm is told to do without them. */
const UNPACK = `to=$1; shift; cd "$work"
for url in $(own repoquery --arch "$(uname -m)" --location "$@"); do curl -fsSLO "$url"; done
for key in $KEYS; do curl -fsSL "$key" >key; rpmkeys --root "$to" --import key; done
[ -z "$VERIFY" ] || rpmkeys \${KEYS:+--root "$to"} --define '_pkgverify_level signature' --checksig ./*.rpm >&2
rpm --root "$to" --install --nodeps --noscripts --nosignature ./*.rpm`

/** The sections that are switched on, each with its heading. */
export function readSections(host: Host): { path: string; section: string }[] {
  return partsIn(host, FOLDER, /\.repo$/).flatMap((path) => {
    const sections = host.files.readText(path)!.split(/^(?=\[)/m)
    return sections
      .filter((each) => !/^enabled\s*=\s*(?:0|false|no)/im.test(each))
      .map((section) => ({ path, section }))
  })
}

export function findDnfSection(host: Host, version: string) {
  const found = readSections(host).flatMap((each) => {
    const url = kubernetesUrlIn(/^baseurl\s*=.*/m.exec(each.section)?.[0] ?? '')
    return url ? { ...each, url } : []
  })
  return closest(found, version)
}

export async function openDnf(host: Host, wanted: Wanted): Promise<Repository> {
  const { path, section, content, url } = repoFileFor(host, wanted)
  const isChecked = !/^gpgcheck\s*=\s*(?:0|false|no)/im.test(section)
  const keys = isChecked ? (/^gpgkey\s*=(.*(?:\n[ \t].*)*)/m.exec(section)?.[1] ?? '').replaceAll(',', ' ') : ''
  const withRepository = (script: string, ...words: string[]) =>
    ({
      argv: ['bash', '-c', `${OWN_DNF}\n${script}`, 'bash', ...words],
      stdin: section,
      env: { ...PACKAGE_ENV, KEYS: keys.trim(), VERIFY: isChecked ? 'yes' : '' },
    }) satisfies Command
  const { argv, ...options } = withRepository(LIST)
  const { rc, stdout, stderr } = await host.query(argv, { ...options, timeout: 300 })
  if (rc !== 0) refuseUnreadable(url, stderr)
  const file = { path, content, mode: host.files.stat(path)?.mode ?? 0o644 }
  return {
    url,
    offers: offersIn(stdout),
    warnings: [],
    unpack: (packages, folder) => withRepository(UNPACK, folder, ...pinned(packages)),
    install: async (packages) => [
      ...writeFiles(host, [file], 0o755).map((change) => ({ ...change, secret: false })),
      ...liftLocks(host, Object.keys(packages)),
      dnfInstall(['--refresh', DESPITE_EXCLUDES, ...pinned(packages)]),
    ],
  }
}

export function dnfInstall(words: string[]): ChangeOf<'command'> {
  return command(['dnf', 'install', '-y', ...words])
}

/** A new one excludes the packages, which is dnf's way to hold them. */
function repoFileFor(host: Host, { version, package_repository }: Wanted) {
  const old = findDnfSection(host, version)
  const url = urlFor(package_repository ?? old?.url ?? UPSTREAM, version, 'rpm')
  if (old) {
    const section = old.section.replaceAll(old.url.replace(/\/$/, ''), () => url.slice(0, -1))
    return { ...old, url, section, content: host.files.readText(old.path)!.replace(old.section, () => section) }
  }
  const settings = [`baseurl=${url}`, 'gpgcheck=1', `gpgkey=${url}repodata/repomd.xml.key`]
  const exclude = 'exclude=kubelet kubeadm kubectl cri-tools kubernetes-cni'
  const section = ['[kubernetes]', 'name=Kubernetes', ...settings, exclude, ''].join('\n')
  return { path: `${FOLDER}/kubernetes.repo`, url, section, content: section }
}

/** Temporary, so that they are locked again at their new version, even after a kill. */
function liftLocks(host: Host, names: string[]): Change[] {
  const locks = LOCK_FILES.map((path) => host.files.readText(path) ?? '').join('\n')
  const locked = names.filter((name) => new RegExp(`^(?:\\d+:)?${name}-\\d|^name = "${name}"`, 'm').test(locks))
  if (locked.length === 0) return []
  const inWords = { inPlace: `the lifted lock on ${locked.join(', ')}`, undone: `locked ${locked.join(', ')} again` }
  const undo = { argv: ['dnf', 'versionlock', 'add', DESPITE_EXCLUDES, ...locked] }
  return [command(['dnf', 'versionlock', 'delete', ...locked], { temporary: true, undo, inWords })]
}

function pinned(packages: Record<string, string>): string[] {
  return Object.entries(packages).map((pair) => pair.join('-'))
}

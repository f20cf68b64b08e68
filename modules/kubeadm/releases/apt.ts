// Kubernetes from apt. The repository is read with lists of its own, so that looking changes nothing.
import { dirname, extname } from 'node:path'
import type { Change, Host } from '#agent/api/plan.ts'
import { armorKeys, exportKeys, nameOf, readKeys, type Key } from '#agent/formats/openpgp.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import { refuse } from '#lib/errors.ts'
import type { ChangeOf, Command } from '#protocol/change.ts'
import { ask, command, PACKAGE_ENV } from '../../builtin/packages/tools.ts'
import { aptSourceFor, type AptSource } from './apt-source.ts'
import { offersIn, refuseUnreadable, shown, urlFor, type Repository, type Wanted } from './repository.ts'

const SECONDS = 300
const IN_TEMPORARY_FOLDER = `set -e; umask 022; work=$(mktemp -d); trap 'rm -rf "$work"' EXIT; chmod 755 "$work"; cd "$work"`
const READ_INDEX = `${IN_TEMPORARY_FOLDER}; mkdir parts lists cache
printf %s "$KEY" >key.asc; sed "s|@KEY@|$work/key.asc|" >"parts/kubernetes$ENDING"
cat >apt.conf <<END
#clear APT::Update;
APT::Update::Error-Mode "any";
Dir { Etc::SourceList "/dev/null"; Etc::SourceParts "$work/parts"; State::Lists "$work/lists"; Cache "$work/cache"; };
END
apt-get -c apt.conf -qq update >&2`
const LIST = 'apt-cache -c apt.conf madison kubeadm kubelet kubectl'
const UNPACK = `to=$1; shift; apt-get -c apt.conf -qq -o APT::Sandbox::User=root download "$@"
for deb in *.deb; do dpkg-deb -x "$deb" "$to"; done`
const DOWNLOAD = `${IN_TEMPORARY_FOLDER}; /usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file "$1" key >&2; cat key`

export async function openApt(host: Host, wanted: Wanted): Promise<Repository> {
  const source = await aptSourceFor(host, wanted)
  const { url, keyring } = source
  const held = readKeys((keyring && host.files.read(keyring)) || Buffer.alloc(0))
  const list = async (keys?: Key[]) => {
    const { argv, ...options } = withIndex(source, keys, LIST)
    return host.query(argv, { ...options, timeout: SECONDS })
  }
  let listing = keyring && held.length === 0 ? undefined : await list()
  let keys: Key[] | undefined
  if (keyring && listing?.rc !== 0) {
    keys = await offeredKeys(host, urlFor(url, wanted.newest ?? wanted.version, 'deb'), held, keyring)
    listing = await list(keys)
  }
  if (listing!.rc !== 0) refuseUnreadable(url, listing!.stderr)
  const isUnproven = keys && held.length === 0 && url.startsWith('http:')
  return {
    url,
    offers: offersIn(listing!.stdout),
    warnings: isUnproven ? [`The key of ${shown(url)} is taken as it came over plain HTTP.`] : [],
    unpack: (packages, folder) => withIndex(source, keys, UNPACK, folder, ...pinned(packages)),
    install: async (packages) => [...pointAt(host, source, keys), ...(await installHeld(host, packages))],
  }
}

/** Old releases go on serving a copy of the key that has expired, so it is taken from the newest. */
async function offeredKeys(host: Host, url: string, held: Key[], keyring: string): Promise<Key[]> {
  const argv = ['sh', '-c', DOWNLOAD, 'sh', `${url}Release.key`]
  const { stdout, stderr } = await host.query(argv, { env: PACKAGE_ENV, timeout: SECONDS })
  const keys = readKeys(Buffer.from(stdout))
  if (keys.length === 0) refuseUnreadable(url, stderr)
  const isKnown = (key: Key) => held.some((old) => nameOf(old).fingerprint === nameOf(key).fingerprint)
  if (url.startsWith('http:') && held.length > 0 && !keys.every(isKnown))
    refuse(`${shown(url)} offers a new key, over plain HTTP`, `Check that key, and put it into ${keyring}.`)
  return keys
}

function withIndex({ path, entry, keyring }: AptSource, keys: Key[] | undefined, script: string, ...words: string[]) {
  return {
    argv: ['sh', '-c', `${READ_INDEX}\n${script}`, 'sh', ...words],
    stdin: `${keys ? entry.replace(keyring!, '@KEY@') : entry}\n`,
    env: { ...PACKAGE_ENV, ENDING: extname(path), KEY: keys ? armorKeys(keys) : '' },
  } satisfies Command
}

function pointAt(host: Host, { path, content, keyring }: AptSource, keys?: Key[]): Change[] {
  const key = keys && { path: keyring!, content: keyring!.endsWith('.asc') ? armorKeys(keys) : exportKeys(keys) }
  const isNew = host.files.readText(path) !== content
  return [
    ...(key ? writeFiles(host, [{ ...key, mode: 0o644 }], 0o755) : []),
    ...(host.files.stat(dirname(path)) ? [] : [{ kind: 'mkdir', path: dirname(path), mode: 0o755 } as const]),
    ...(isNew ? [{ kind: 'write', path, content, mode: host.files.stat(path)?.mode ?? 0o644 } as const] : []),
  ]
}

async function installHeld(host: Host, packages: Record<string, string>): Promise<Change[]> {
  const names = Object.keys(packages)
  const states = (await ask(host, ['dpkg', '--get-selections', ...names])).stdout
  const stateOf = (name: string) => new RegExp(`^${name}\\s+(install|hold)$`, 'm').exec(states)?.[1]
  const [held, fresh] = [names.filter((name) => stateOf(name) === 'hold'), names.filter((name) => !stateOf(name))]
  // Temporary, so that the holds come back even after a kill.
  const lift = command(['apt-mark', 'unhold', ...held], {
    temporary: true,
    undo: { argv: ['apt-mark', 'hold', ...held] },
    inWords: { inPlace: `the lifted hold on ${held.join(', ')}`, undone: `held ${held.join(', ')} again` },
  })
  return [
    ...(held.length > 0 ? [lift] : []),
    ...aptInstall(pinned(packages), await isDpkgCut(host)),
    ...(fresh.length > 0 ? [command(['apt-mark', 'hold', ...fresh])] : []),
  ]
}

/** Whether an installation was cut short, so that a program may be there without its package being set up. */
export async function isDpkgCut(host: Host): Promise<boolean> {
  const { stdout } = await host.query(['dpkg-query', '--show', '--showformat=${db:Status-Status}\\n'])
  return host.files.list('/var/lib/dpkg/updates').length > 0 || /^(?:half-|unpacked)/m.test(stdout)
}

/** Another repository may fail the update. */
export function aptInstall(packages: string[], isCut: boolean): ChangeOf<'command'>[] {
  const env = { ...PACKAGE_ENV, NEEDRESTART_SUSPEND: '1' }
  const options = '-y -q --no-remove --no-install-recommends --allow-downgrades -o DPkg::Lock::Timeout=300'.split(' ')
  return [
    ...(isCut ? [command(['dpkg', '--force-confold', '--configure', '-a'], { env, anyStatus: true })] : []),
    command(['apt-get', '-q', 'update'], { anyStatus: true, undo: 'nothing' }),
    command(['apt-get', 'install', ...options, '-o', 'Dpkg::Options::=--force-confold', ...packages], { env }),
  ]
}

function pinned(packages: Record<string, string>): string[] {
  return Object.entries(packages).map((pair) => pair.join('='))
}

import { shellQuote } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { finish } from '../shell/exec.ts'
import { abortOnError, sh, withTimeout } from '../shell/script.ts'
import { excerpt, type HostShell } from '../shell/shell.ts'
import { FORMATS, UNPACKERS, type Format } from './packing.ts'
import { IS_OUR_FOLDER, parseReport, startInState } from './state-folder.ts'

/** What a host without the agent has to offer. */
export interface HostProbe {
  folder: string
  /** In Node's words: linux-x64, linux-arm64-musl, darwin-arm64. */
  platform: string
  glibc?: string
  /** An x86 CPU without SSE4.2, on which Bun cannot run. */
  hasOldCpu: boolean
  hasRuntime: boolean
  /** What it can unpack, best first. */
  formats: Format[]
  /** What broken uploads of a runtime have left. */
  drafts: { name: string; id: string; size: number }[]
  allowsPrograms: boolean
  mount: string
  freeBytes: number
}

/** Defines `kind FILE`, which prints node or bun if the file is a runtime that works here. */
export const RUNTIME_KIND = sh`
  kind() {
    version=$("$1" --version </dev/null) && case $version in
      v[2-9][0-9].*) echo node;;
      [1-9].*) echo bun;;
      *) echo "its version is $version" >&2; false;;
    esac
  }`

export const MOVE_STATE = 'Set nodemend_dir to a folder of its own on another file system.'

const PREPARE_FOLDER = sh`
  fail() { echo "$1" >&2; exit 1; }
  [ -z "$root" ] || [ -d "$root" ] || fail "nodemend_root $root is not a folder"
  umask 022; mkdir -p "${'${dir%/*}'}/" || exit
  umask 077; mkdir -p "$dir" || exit
  [ -O "$dir" ] || fail "$dir belongs to another user"
  ${IS_OUR_FOLDER} || fail "$dir holds other files"
  chmod 700 "$dir" || exit
  [ ! -L "$dir/agent" ] && [ ! -L "$dir/runtime" ] || fail "$dir holds a link where a folder belongs"
  mkdir -p "$dir/agent" "$dir/runtime" || exit`

/** A Node is run only once it is clear that nobody else could have put it there. */
const FIND_RUNTIME = sh`
  safe() { [ -n "$(find -L "$1" -prune \( -user 0 -o -user "$(id -u)" \) ! -perm -002 2>/dev/null)" ]; }
  for runtime in "$dir"/runtime/*-$wanted; do
    if safe "$runtime" && kind "$runtime" >/dev/null 2>&1; then found=1; else rm -f "$runtime"; fi
  done
  [ -n "$found" ] || [ "$wanted" != "*" ] ||
  for node in "$own" "$(command -v node)" /usr/local/bin/node /usr/bin/node /usr/bin/nodejs; do
    case $node in /*) ;; *) continue;; esac
    safe "$node" && safe "${'${node%/*}'}" && [ "$(kind "$node" 2>/dev/null)" = node ] || continue
    ln -s "$node" "$dir/runtime/.new-$$" && mv -f "$dir/runtime/.new-$$" "$dir/runtime/node-host" && found=1 && break
  done
  echo "runtime $found"`

const DESCRIBE_HOST = sh`
  echo "folder $dir"
  echo "system $(uname -sm)"
  echo "libc $(getconf GNU_LIBC_VERSION 2>/dev/null || ls /lib/ld-musl-* 2>/dev/null)"
  grep -q ^flags /proc/cpuinfo 2>/dev/null && ! grep -qw sse4_2 /proc/cpuinfo && echo "cpu old"
  ${UNPACKERS}
  for format in ${Object.keys(FORMATS).join(' ')}; do has_$format && echo "format $format"; done
  for draft in "$dir"/runtime/.new-*-*-*; do [ -f "$draft" ] && echo "draft ${'${draft##*/}'} $(wc -c < "$draft")"; done
  echo "disk $(df -Pk "$dir" | tail -n 1)"
  trial=$dir/runtime/.new-$$; : > "$trial" && chmod 700 "$trial" || exit
  "$trial" 2>/dev/null && echo "programs yes"
  rm -f "$trial"`

const ARCHITECTURES = new Map([
  ['x86_64', 'x64'],
  ['aarch64', 'arm64'],
])

/** Makes the state folder, and adopts a runtime that is already on the host. */
export async function probeHost(remote: HostShell, asRoot: boolean, runtimeId: string | undefined): Promise<HostProbe> {
  const { target } = remote
  const mayBeThisMachine = target.connection === 'local' || target.root !== undefined
  const script = sh`
    found=; wanted=${shellQuote(runtimeId ?? '*')}; own=${shellQuote(mayBeThisMachine ? process.execPath : '')}
    ${RUNTIME_KIND}; ${PREPARE_FOLDER}; ${FIND_RUNTIME}; ${DESCRIBE_HOST}`
  const { channel, stderr } = await startInState(remote, asRoot, script)
  channel.stdin.end()
  const { rc, stdout } = await abortOnError(
    channel,
    withTimeout(target, 'The probe of the host did not end', finish(channel)),
  )
  if (rc !== 0) {
    throw new NodemendError('agent-start', `The agent’s folder cannot be used: ${excerpt(stderr())}`, {
      hint: stderr().startsWith('nodemend_root') ? 'Correct nodemend_root, or mount the disk.' : MOVE_STATE,
    })
  }
  const report = parseReport(stdout)
  const fact = (name: string) => excerpt(report(name)[0] ?? '')
  const [system = '', machine = ''] = fact('system').toLowerCase().split(' ')
  const [, freeKiB, mount] = /(\d+) +\d+% +(.*)$/.exec(fact('disk')) ?? []
  return {
    folder: fact('folder'),
    platform: `${system}-${ARCHITECTURES.get(machine) ?? machine}${fact('libc').includes('musl') ? '-musl' : ''}`,
    glibc: /^glibc (\S+)/.exec(fact('libc'))?.[1],
    hasOldCpu: machine === 'x86_64' && fact('cpu') !== '',
    hasRuntime: fact('runtime') !== '',
    formats: (Object.keys(FORMATS) as Format[]).filter((format) => report('format').includes(format)),
    drafts: report('draft').flatMap((line) => {
      const [, name, id, size] = /^(\.new-(\w+)-\w+-\d+) +(\d+)$/.exec(line) ?? []
      return name && id ? { name, id, size: Number(size) } : []
    }),
    allowsPrograms: fact('programs') !== '',
    mount: mount ?? fact('folder'),
    freeBytes: freeKiB === undefined ? Infinity : Number(freeKiB) * 1024,
  }
}

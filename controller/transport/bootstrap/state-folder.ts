// Shell code that finds the agent's folder on a host.
import { shellQuote } from '#lib/data.ts'
import type { Target } from '../config/target.ts'
import { IS_ROOT, sh, startScript, type Started } from '../shell/script.ts'
import type { HostShell } from '../shell/shell.ts'

export const ROOTS_FOLDER = '/var/lib/nodemend'

/** Variables that would slow the runtime down, or load code into it. */
const RUNTIME_VARIABLES = `NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS NODE_DEBUG NODE_V8_COVERAGE NODE_USE_ENV_PROXY
  NODE_TLS_REJECT_UNAUTHORIZED NODE_CHANNEL_FD NODE_COMPILE_CACHE BUN_OPTIONS BUN_INSPECT`.replace(/\s+/g, ' ')

/** Follows links as a chroot would, so that an absolute one cannot lead out of nodemend_root. */
const RESOLVE_INSIDE_ROOT = sh`
  dir=; rest=$state; links=0
  while [ -n "$rest" ] && [ $links -lt 40 ]; do
    rest=${'${rest#/}'}; part=${'${rest%%/*}'}; rest=${'${rest#"$part"}'}
    if [ "$part" = .. ]; then dir=${'${dir%/*}'}
    elif [ -L "$root$dir/$part" ]; then
      links=$((links + 1)); link=$(readlink "$root$dir/$part"); rest=/$link$rest
      case $link in /*) dir=;; esac
    elif [ -n "$part" ] && [ "$part" != . ]; then dir=$dir/$part
    fi
  done
  [ -z "$rest" ] || { echo "$root$state has too many links" >&2; exit 1; }
  dir=$root$dir`

/** A folder of other people's files, such as /tmp, is never taken over or cleared. */
export const IS_OUR_FOLDER = sh`
  { [ "${'${state##*/}'}" = nodemend ] || [ -d "$dir/agent" -a -d "$dir/runtime" ] ||
    [ -z "$(ls -A "$dir" | grep -vxE "lost.found|agent|runtime|lock|notes|etcd|backups|runs|pending.json")" ]; }`

/** Starts a script as the agent's user, with `$state` as the agent sees its folder and `$dir` as the host does. */
export function startInState(remote: HostShell, asRoot: boolean, script: string): Promise<Started> {
  const { target } = remote
  const full = `unset ${RUNTIME_VARIABLES}; ${locateState(target, asRoot)}; ${script}`
  return startScript(remote, full, { user: asRoot ? 'root' : undefined, unlessOwnerOf: target.root })
}

export function locateState({ root, stateFolder }: Target, asRoot: boolean): string {
  const usual = `state=${ROOTS_FOLDER}${asRoot ? '' : `; ${IS_ROOT} || state=$HOME/.local/state/nodemend`}`
  const state = stateFolder ? `state=${shellQuote(stateFolder)}` : usual
  return root ? `root=${shellQuote(root)}; ${state}; ${RESOLVE_INSIDE_ROOT}` : `root=; ${state}; dir=$state`
}

/** Reads a script's `name value` lines. */
export function parseReport(stdout: string): (name: string) => string[] {
  const lines = stdout.split('\n')
  return (name) => lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1))
}

import { isError, NodemendError } from '#lib/errors.ts'
import { finish } from '../shell/exec.ts'
import { abortOnError, newNonce, sh, withTimeout } from '../shell/script.ts'
import { excerpt, type Channel, type HostShell } from '../shell/shell.ts'
import { PART, UNPACKERS, type Packed } from './packing.ts'
import type { Payload } from './payload.ts'
import { MOVE_STATE, type HostProbe } from './probe.ts'
import { startInState } from './state-folder.ts'

export interface Upload {
  remote: HostShell
  asRoot: boolean
  host: HostProbe
  kind: 'agent' | 'runtime'
  payload: Payload
  /** Shell code that looks at `$new` and sets `$name`, or exits with DOES_NOT_RUN. */
  naming: string
}

/** The connection was lost on the way. The host keeps what it has, so a new one can go on from there. */
export class BrokenUpload extends NodemendError {}

export const DOES_NOT_RUN = 78
const DAMAGED = 77
const PIECE = 256 * 1024
const PROGRESS_STEP = 4 * PIECE

/** Receives under a private name, verifies, renames and prunes. If the file does not run there, this gives the reason. */
export async function upload(given: Upload): Promise<string | undefined> {
  const { host, kind, payload } = given
  const draft = host.drafts.filter(({ id }) => id === payload.id).sort((a, b) => b.size - a.size)[0]
  if (host.freeBytes + (draft?.size ?? 0) < payload.size) {
    const message = `${host.mount} has ${megabytes(host.freeBytes)} free, and the ${kind} needs ${megabytes(payload.size)}.`
    throw new NodemendError('agent-start', message, { hint: `Free some space. Or: ${MOVE_STATE}` })
  }
  const packed = await payload.load(host.formats)
  let ended = await transfer(given, packed, draft)
  // The damage may be in the earlier draft, or in the controller's cache.
  if (ended.rc === DAMAGED) ended = await transfer(given, await payload.load(host.formats, packed), undefined)
  if (ended.rc === 0) return undefined
  if (ended.rc === DOES_NOT_RUN) return ended.said || 'it crashed'
  throw new NodemendError('agent-start', `The ${kind} could not be stored in ${host.folder}: ${ended.said}`, {
    hint: MOVE_STATE,
  })
}

async function transfer(given: Upload, packed: Packed, draft: HostProbe['drafts'][number] | undefined) {
  const { remote, asRoot, kind, payload } = given
  const kept = Math.min(Math.floor((draft?.size ?? 0) / PART), packed.parts.length - 1)
  const own = `.new-${payload.id}-${newNonce()}`
  const { channel, stderr } = await startInState(remote, asRoot, receiver(given, packed, own, draft?.name, kept))
  const outcome = finish(channel).catch((error: unknown) => {
    throw isError(error, 'unreachable') ? new BrokenUpload('unreachable', error.message, { hint: error.hint }) : error
  })
  await abortOnError(channel, send(given, channel, packed.parts, kept, outcome))
  const { rc } = await abortOnError(channel, withTimeout(remote.target, `The ${kind} was not stored`, outcome))
  if (rc !== 0) {
    // The script cannot tell a full disk from a lost connection, after which its draft is of use.
    const removal = await startInState(remote, asRoot, `rm -f "$dir/${kind}"/${own}-*`)
    await withTimeout(remote.target, 'A draft was not removed', finish(removal.channel))
  }
  return { rc, said: excerpt(stderr()) }
}

/**
 * A draft whose writer still lives is copied, since that may wait for hours on a dead connection. One that is gone by
 * the end was removed by another upload, which has put the same file in place. openssl hashes several times faster.
 */
function receiver({ kind, payload, naming }: Upload, packed: Packed, own: string, draft = '', kept: number): string {
  const carryOn = sh`
    if kill -0 ${draft.split('-').at(-1)!}; then cp ./${draft} "$new"; else mv ./${draft} "$new"; fi 2>/dev/null
    dd if=/dev/null of="$new" bs=${PART} seek=${kept} 2>/dev/null`
  return sh`
    umask 077; cd "$dir/${kind}" || exit
    new=./${own}-$$
    ${kept > 0 ? carryOn : ''}
    : >> "$new" || exit
    trap '[ -e "$new" ] || exit 0' EXIT
    ${UNPACKERS}
    unpack_${packed.format} >> "$new" || exit ${DAMAGED}
    sum=$({ openssl dgst -sha256 < "$new" || sha256sum < "$new" || shasum -a 256 < "$new"; } 2>/dev/null)
    case $sum in *${packed.sha256}*) ;; *) echo "its SHA-256 is ${'${sum:-unknown without sha256sum}'}" >&2; exit ${DAMAGED};; esac
    ${naming}
    mv -f "$new" "$name" || exit
    for old in ${kind === 'agent' ? '*.cjs *.bundle *.cache' : 'node-* bun-*'} .new-${payload.id}-*; do
      [ "$old" = "$name" ] || rm -f "./$old"
    done
    find . -name '.new-*' -mmin +60 -exec rm -f {} +
    exit 0`
}

/** Stops early if the other end does, as on a full disk. */
async function send(
  { remote, kind }: Upload,
  { stdin }: Channel,
  parts: Buffer[],
  kept: number,
  end: Promise<unknown>,
) {
  const sizeOf = (some: Buffer[]) => some.reduce((sum, { length }) => sum + length, 0)
  const about = {
    type: 'progress',
    host: remote.target.name,
    text: `uploading the ${kind}`,
    total: sizeOf(parts),
  } as const
  const ended = end.then(() => 'ended')
  let done = sizeOf(parts.slice(0, kept))
  let reported = -Infinity
  for (const part of parts.slice(kept)) {
    for (let at = 0; at < part.length; at += PIECE) {
      if (done - reported >= PROGRESS_STEP) remote.emit({ ...about, done: (reported = done) })
      const piece = part.subarray(at, at + PIECE)
      const written = new Promise((resolve) => stdin.write(piece, resolve))
      if (await withTimeout(remote.target, 'The upload did not advance', Promise.race([written, ended]))) return
      done += piece.length
    }
  }
  stdin.end()
  remote.emit({ ...about, done })
}

function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`
}

import { randomUUID } from 'node:crypto'
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs'
import { badUsage, errnoOf, failure, messageOf, NodemendError } from '#lib/errors.ts'
import { fromDescriptor, type OpenFile } from '#lib/open-file.ts'
import { paced, rangePieces } from '#lib/pieces.ts'
import { makePrivateDir } from '#lib/stored.ts'
import { expandHome, MIB, readUpTo } from '../files/disk.ts'
import { statePath } from '../model/paths.ts'
import { badBackup } from './damage.ts'

/** Into a file without a name, so that no kill leaves the keys behind. /tmp may be memory, so it is in the state folder. */
export async function decrypt(path: string, encrypted: OpenFile, identityFile: string): Promise<OpenFile> {
  const decrypter = await decrypterFor(identityFile)
  makePrivateDir(statePath())
  const scratch = statePath(`.decrypted-${randomUUID()}`)
  const fd = openSync(scratch, 'wx+', 0o600)
  unlinkSync(scratch)
  try {
    const plain = await decrypter.decrypt(ReadableStream.from(paced(rangePieces(encrypted))))
    for await (const piece of plain) writeFileSync(fd, piece)
    return fromDescriptor(fd)
  } catch (error) {
    closeSync(fd)
    throw explained(error, path, encrypted.size, identityFile)
  }
}

async function decrypterFor(identityFile: string) {
  const lines = readUpTo(expandHome(identityFile), MIB).toString().split('\n')
  const identities = lines.map((line) => line.trim()).filter((line) => line.startsWith('AGE-SECRET-KEY-'))
  const hint = 'Name the file that `age-keygen` wrote. If that has a passphrase, decrypt it with `age -d` first.'
  if (identities.length === 0) throw badUsage(`${identityFile} has no line that starts with AGE-SECRET-KEY-.`, hint)
  const decrypter = new (await import('age-encryption')).Decrypter()
  try {
    for (const identity of identities) decrypter.addIdentity(identity)
  } catch {
    // The library's message would quote the key.
    throw badUsage(`A key in ${identityFile} is mistyped or incomplete.`, hint)
  }
  return decrypter
}

function explained(error: unknown, path: string, size: number, identityFile: string): unknown {
  if (errnoOf(error) === 'ENOSPC' || errnoOf(error) === 'EDQUOT') {
    const needed = `${Math.ceil(size / MIB)} MiB free in ${statePath()}`
    return failure(`Decrypting ${path} needs ${needed}.`, 'Free some space there and run again.')
  }
  if (errnoOf(error)) return error
  if (!messageOf(error).startsWith('no identity matched'))
    return badBackup(path, 'is cut off or altered: it cannot be decrypted')
  return new NodemendError('unreadable-file', `No key in ${identityFile} opens ${path}, or its header is damaged.`, {
    hint: 'Name the identity file of the `backup_recipient` that this backup was made for.',
  })
}

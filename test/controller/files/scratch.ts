import { createCipheriv, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

const root = mkdtempSync(join(tmpdir(), 'nodemend-files-'))
process.on('exit', () => rmSync(root, { recursive: true }))

/** Writes the files into a new directory and makes it the current one. Scripts become executable. */
export function enterDirectoryWith(files) {
  process.chdir(mkdtempSync(join(root, 'case-')))
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 })
  }
  return process.cwd()
}

/** What `run` throws, as `code place message hint`. */
export function refusalOf(run) {
  try {
    run()
  } catch (error) {
    return `${error.code} ${error.place?.file}:${error.place?.line} ${error.message} ${error.hint}`
  }
  return 'nothing was thrown'
}

export function encrypt(text, password) {
  const salt = randomBytes(32)
  const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256')
  const padding = 16 - (Buffer.byteLength(text) % 16)
  const padded = Buffer.concat([Buffer.from(text), Buffer.alloc(padding, padding)])
  const ciphertext = createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(padded)
  const signature = createHmac('sha256', keys.subarray(32, 64)).update(ciphertext).digest()
  const body = [salt, signature, ciphertext].map((bytes) => bytes.toString('hex')).join('\n')
  return `$ANSIBLE_VAULT;1.1;AES256\n${Buffer.from(body).toString('hex')}\n`
}

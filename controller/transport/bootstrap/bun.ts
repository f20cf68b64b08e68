// Fetches Bun, the runtime for hosts that have no Node.
import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { messageOf, NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { readTar } from '#lib/tar.ts'
import type { Emit } from '../../model/events.ts'
import { cachePath } from '../../model/paths.ts'
import { excerpt } from '../shell/shell.ts'

const VERSION = '1.4.5'

/** The baseline builds need no AVX2, which virtual machines often hide. */
const PACKAGES: Record<string, { name: string; sha512: string }> = {
  'linux-x64': {
    name: '@oven/bun-linux-x64-baseline',
    sha512: 's8yMwYcFnnrA178gji0gZbkE2WVDej/Ti1x770oPfihxyRxSMNhGhiAQNXV53aDeraZxksdvKV/RAdQBCd0qPA==',
  },
  'linux-arm64': {
    name: '@oven/bun-linux-aarch64',
    sha512: '4BXmsSKnjOrlGWqZV4x/oWa7AVoR+B6lCXddMzOAXBIm3t50eslg9wb66gmtW1AamEQ1l1CDvmmruysEhqOWMg==',
  },
  'linux-x64-musl': {
    name: '@oven/bun-linux-x64-musl-baseline',
    sha512: 'cWJhU8h0+MiUgpSt99sQhjxLIIosKEcKYdtKddohokUvAuN6jKOy7g7+QDTZTXtwHxz93wL3BX+L6wXVPDUH3A==',
  },
  'linux-arm64-musl': {
    name: '@oven/bun-linux-aarch64-musl',
    sha512: 'XCNc+WvvMAdNNb+OWTogpy+N9wm62fkVeEVLb6how0RZhW5LPi6c7BlkeVCuWps7XjEl2saFpHFa20/1E+PAHg==',
  },
}

export const PLATFORMS = Object.keys(PACKAGES)

const PROGRAM = 'package/bin/bun'
const DOWNLOAD_TIMEOUT_MS = 600_000
const downloads = new Map<string, Promise<void>>()

/** The path of Bun for a platform in the controller's cache, after fetching it if need be. `host` is who waits for it. */
export async function fetchRuntime(platform: string, emit: Emit, host = 'localhost'): Promise<string> {
  if (!PLATFORMS.includes(platform)) {
    throw new NodemendError('usage', `There is no runtime for \`${platform}\`, only for ${PLATFORMS.join(', ')}.`, {
      hint: didYouMean(platform, PLATFORMS),
    })
  }
  const path = cachePath('runtimes', `bun-${VERSION}-${platform}`)
  if (existsSync(path)) return path
  emit({ type: 'progress', host, text: `fetching Bun ${VERSION} for ${platform}` })
  const pending = downloads.get(path) ?? download(platform, path).finally(() => downloads.delete(path))
  downloads.set(path, pending)
  await pending
  return path
}

/** npm itself fetches, so that the user's registry, credentials, proxy and certificates all apply. */
async function download(platform: string, path: string): Promise<void> {
  const { name, sha512 } = PACKAGES[platform]!
  const spec = `${name}@${VERSION}`
  let folder: string | undefined
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 })
    folder = await mkdtemp(`${path}.`)
    const args = ['pack', spec, '--pack-destination', folder, '--ignore-scripts', '--loglevel=error']
    await promisify(execFile)('npm', args, { timeout: DOWNLOAD_TIMEOUT_MS })
    const archive = await readFile(join(folder, (await readdir(folder))[0] ?? 'package.tgz'))
    if (createHash('sha512').update(archive).digest('base64') !== sha512) {
      throw new Error('the registry sent a package that does not match the pinned checksum')
    }
    const program = readTar(await promisify(gunzip)(archive)).find((entry) => entry.name === PROGRAM)
    if (!program) throw new Error(`the package has no ${PROGRAM}`)
    await writeFile(join(folder, 'bun'), program.content, { mode: 0o755 })
    await rename(join(folder, 'bun'), path)
  } catch (error) {
    throw new NodemendError('agent-start', `Cannot fetch ${spec}: ${excerpt(messageOf(error))}`, {
      hint: `Check npm’s registry setting. Offline, run \`nodemend agent fetch ${platform}\` beforehand or set nodemend_runtime.`,
    })
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true })
  }
}

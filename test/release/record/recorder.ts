import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { hostname } from 'node:os'
import { dirname, join } from 'node:path'
import { builtIn, releaseNamed, workplace, type Workplace } from '../releases.ts'

export type Recorder = ReturnType<typeof recorder>

/** Also inside a kubeconfig, where the PEM is in base64. */
const PRIVATE_KEY = /PRIVATE KEY|client-key-data/

export function recorder(build: string, name: string) {
  const release = releaseNamed(name)
  return {
    ...release,
    build,
    /** Its commands are those of the release. */
    workplace: (files = {}, setting: Parameters<typeof workplace>[1] = {}) =>
      workplace(files, { ...setting, prefix: [...(setting.prefix ?? []), ...builtIn(build)] }),

    write(file: string, data: unknown): void {
      const [path, text] = [join(release.folder, `${file}.json`), `${JSON.stringify(data, null, 1)}\n`]
      assert(!PRIVATE_KEY.test(text), `${file} would hold a private key`)
      fs.mkdirSync(dirname(path), { recursive: true })
      fs.writeFileSync(path, text)
    },

    /** The files of a workplace, less the agent's code, with an `@NAME@` for all that is this machine's. */
    pack({ dir }: Workplace) {
      const [uid, gid] = [process.getuid!(), process.getgid!()]
      const portable = (text: string) =>
        text
          .replaceAll(dir, '@DIR@')
          .replaceAll(build, '@PACKAGE@')
          .replaceAll(`@${hostname()}`, '@laptop')
          .replace(new RegExp(`(?<="uid": ?)${uid}\\b`, 'g'), '@UID@')
          .replace(new RegExp(`(?<="gid": ?)${gid}\\b`, 'g'), '@GID@')
          .replace(new RegExp(`(?<="attributes": ?"\\w+ \\d+ )${uid}:${gid}\\b`, 'g'), '@UID@:@GID@')
      const entries = fs
        .readdirSync(dir, { recursive: true, encoding: 'utf8' })
        .filter((path) => !path.includes('nodemend/agent'))
        .sort()
      return Object.fromEntries(
        entries.map((path) => {
          const stats = fs.lstatSync(join(dir, path))
          const mode = stats.mode & 0o7777
          if (stats.isSymbolicLink()) return [path, { link: fs.readlinkSync(join(dir, path)) }]
          if (stats.isDirectory()) return [`${path}/`, { mode }]
          return [path, { mode, content: portable(fs.readFileSync(join(dir, path), 'utf8')) }]
        }),
      )
    },
  }
}

/** Playbooks of a user's own, as files for a workplace. */
export function playbooks(...names: string[]): Record<string, string> {
  const read = (name: string) => fs.readFileSync(new URL(`playbooks/${name}.yml`, import.meta.url), 'utf8')
  return Object.fromEntries(names.map((name) => [`${name}.yml`, read(name)]))
}

export async function expecting(status: number, running: ReturnType<Workplace['run']>) {
  const ended = await running
  assert.equal(ended.status, status, `${ended.stdout.slice(-4000)}${ended.stderr}`)
  return ended
}

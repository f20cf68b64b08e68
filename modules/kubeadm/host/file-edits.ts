import { dirname } from 'node:path'
import type { Files } from '#agent/api/host.ts'
import type { Change } from '#agent/api/plan.ts'
import { terminated } from '#agent/formats/lines.ts'
import type { ConfigLine } from '#agent/kubeadm/boot-config.ts'
import { unique } from '#lib/data.ts'

export const OWN_MODULES = '/etc/modules-load.d/nodemend.conf'

/** Gathers edits of single lines, so that each file is written once. */
export class FileEdits {
  readonly #files: Files
  readonly #edited = new Map<string, { content: string; reasons: string[] }>()

  constructor(files: Files) {
    this.#files = files
  }

  /** A package owns any other file, and its next update would undo the edit. */
  isLocal({ path }: ConfigLine): boolean {
    return this.#files.realpath(path).startsWith('/etc/')
  }

  replace({ path, line }: ConfigLine, why: string, edit: (text: string) => string): void {
    this.#edit(path, why, (text) => {
      const lines = text.split('\n')
      return lines.with(line - 1, edit(lines[line - 1]!)).join('\n')
    })
  }

  append(path: string, why: string, line: string): void {
    this.#edit(path, why, (text) => `${text && terminated(text)}${line}\n`)
  }

  changes(): Change[] {
    const folders = unique([...this.#edited.keys()].map(dirname)).filter((path) => !this.#files.stat(path))
    return [
      ...folders.map((path): Change => ({ kind: 'mkdir', path, mode: 0o755 })),
      ...[...this.#edited].map(([path, { content, reasons }]): Change => {
        const mode = this.#files.stat(path) ? undefined : 0o644
        return { kind: 'write', path, content, mode, why: unique(reasons).join(', ') }
      }),
    ]
  }

  #edit(given: string, why: string, edit: (text: string) => string): void {
    const path = this.#files.realpath(given)
    const { content, reasons } = this.#edited.get(path) ?? { content: this.#files.readText(path) ?? '', reasons: [] }
    this.#edited.set(path, { content: edit(content), reasons: [...reasons, why] })
  }
}

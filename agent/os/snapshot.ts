import { oncePerKey } from '#lib/data.ts'
import type { Files } from '../api/host.ts'

/** For readers that go through the same few files. Each path that `isSteady` is looked at once. */
export function snapshotOf(files: Files, isSteady: (path: string) => boolean = () => true): Files {
  const remembering = <T>(read: (path: string) => T) => {
    const known = oncePerKey(read)
    return (path: string) => (isSteady(path) ? known(path) : read(path))
  }
  const list = remembering(files.list)
  return {
    ...files,
    isSnapshot: true,
    readText: remembering(files.readText),
    stat: remembering(files.stat),
    lstat: remembering(files.lstat),
    realpath: remembering(files.realpath),
    list: (path) => [...list(path)],
  }
}

// Versions of Kubernetes. What a vendor adds after the patch level does not count.

/** "v1.34.3", from a version, an image's tag or a program's answer. */
export function releaseIn(text: string | undefined): string | undefined {
  const numbers = /(?:^|[\s:])v?(1\.\d+\.\d+)(?![\d.])/.exec(text ?? '')?.[1]
  return numbers && `v${numbers}`
}

export function minorOf(version: string): number {
  return Number(/^v?1\.(\d+)/.exec(version)?.[1])
}

/** Below 0 if the first is older. It takes any numbers with dots between them, such as etcd's version. */
export function compareVersions(a: string, b: string): number {
  const [ours, theirs] = [a, b].map((version) => /\d+(?:\.\d+)*/.exec(version)?.[0] ?? '')
  return ours!.localeCompare(theirs!, 'en', { numeric: true })
}

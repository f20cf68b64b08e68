// Versions of Kubernetes. What a vendor adds after the patch level does not count.

/** "v1.34.3", from a version, an image's tag or a program's answer. */
export function releaseIn(text: string | undefined): string | undefined {
  const numbers = /(?:^|[\s:])v?(1\.\d+\.\d+)(?![\d.])/.exec(text ?? '')?.[1]
  return numbers && `v${numbers}`
}

export function minorOf(version: string): number {
  return Number(/^v?1\.(\d+)/.exec(version)?.[1])
}

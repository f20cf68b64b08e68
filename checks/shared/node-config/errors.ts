// The errors that more than one check of the runtime explains.

export const NO_CRI = {
  sample: 'unknown service runtime.v1.RuntimeService',
  pattern: /unknown service runtime\.v1|validate CRI v1 runtime API/i,
}

export const NO_CNI = {
  sample: 'NetworkPluginNotReady: cni plugin not initialized',
  pattern: /cni plugin not initialized|cni config (?:uninitialized|load failed)|no CNI configuration file/i,
}

export const NO_PLUGIN = {
  sample: 'failed to find plugin "bridge" in path [/opt/cni/bin]',
  pattern: /failed to find plugin/i,
}

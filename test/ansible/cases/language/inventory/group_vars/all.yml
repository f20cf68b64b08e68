{ layer_a: group, layer_b: group, near: all, far: all }

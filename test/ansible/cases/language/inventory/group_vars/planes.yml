near: planes

//! The CUDA backend of helixfit: the fit traced to PTX.

openmp: int
openmp_target: int

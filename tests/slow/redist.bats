#!/usr/bin/env bats
# The boxes of CUDA 12.6 to 12.9. NVIDIA's server is not asked: the default box's real programs are
# packed as its archives are, and stand in for that release.
# shellcheck disable=SC2016 # the box's shell expands these
load ../common
load ../support/toolkits
load ../support/store-helpers

# pack PLATFORM COMPONENT FOLDER PATH...
pack() {
	local top=$2-$1-1.0-archive path
	path=$2/$1/$top.tar.gz
	mkdir -p "$WWW/$2/$1"
	tar -C "$3" -ch --transform "s,^,$top/," "${@:4}" | gzip -1 >"$WWW/$path"
	jq -n --arg path "$path" --arg sum "$(sha256 "$WWW/$path")" --arg size "$(stat -c %s "$WWW/$path")" \
		"{$2: {version: \"1.0\", \"$1\": {relative_path: \$path, sha256: \$sum, size: \$size}}}" >>parts.json
}

publish_release() {
	local compiler=(bin/{nvcc,nvcc.profile,ptxas,cudafe++,fatbinary,nvlink,crt} nvvm)
	crossbox run -- sh -ec 'cp -RL /.crossbox/layers/cuda-twins twins; mkdir sbsa; cd /usr/local/cuda; cp -RL bin include lib nvvm "$OLDPWD/sbsa"'
	pack linux-x86_64 cuda_nvcc twins "${compiler[@]}"
	pack linux-sbsa cuda_nvcc sbsa "${compiler[@]}" include/crt
	pack linux-sbsa cuda_cudart sbsa --exclude={crt,cccl,nvtx3,nvml.h,'*Profiler.h',cuda_profiler_api.h} \
		include lib/{libcudart.so.13,libcudart_static.a,libcudadevrt.a,libculibos.a,stubs/libcuda.so}
	pack linux-sbsa cuda_cccl sbsa include/cccl
	pack linux-sbsa cuda_profiler_api sbsa include/{cudaProfiler.h,cuda_profiler_api.h}
	pack linux-sbsa cuda_nvtx sbsa include/nvtx3
	pack linux-sbsa cuda_nvml_dev sbsa include/nvml.h lib/stubs/libnvidia-ml.so
	pack linux-sbsa cuda_cuobjdump sbsa bin/cuobjdump
	pack linux-sbsa cuda_nvdisasm sbsa bin/nvdisasm
	pack linux-sbsa cuda_cuxxfilt sbsa bin/bin2c
	echo '#define FROM_THE_PART 1' >sbsa/include/curand.h
	pack linux-sbsa libcurand sbsa include/curand.h
	jq -s 'reduce .[] as $part ({}; . * $part)' parts.json >"$WWW/redistrib_12.6.3.json"
}

teardown() {
	stop_server
}

@test "a toolkit from archives compiles with twins, also on manylinux with gcc 13, and takes parts" {
	enter_work_folder
	start_server
	publish_release
	write_cuda_program
	for name in cuda12.6 manylinux_2_28-cuda12.6; do
		box "from = $name" '[layer cuda]' "mirror = $URL" '[layer cuda-twins]' "mirror = $URL"
		rm -f crossbox.lock
		run -0 crossbox run --stats -- nvcc -arch=sm_80 main.cu -o main
		for tool in nvcc cicc ptxas cc1plus; do ran_as twin $tool "$output"; done
		contains "$(crossbox run -- ./main)" 'no driver'
		check_small_parts
		crossbox run --with cuda:curand -- grep FROM_THE_PART /usr/local/cuda/include/curand.h
	done
	same "$(crossbox run -- gcc -dumpversion)" 13
	passes_audit GLIBC_2.17 main
}

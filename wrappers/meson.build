# Meson knows one C compiler for a machine, and the dispatcher needs musl's beside glibc's.
wrapper_args = ['-std=gnu11', '-O2', '-Wall', '-Wextra'] + common_args
wrapper_args += ['-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'src']
# musl-gcc searches none of the host's folders, and xxHash is all in its header.
wrapper_args += ['-idirafter', dependency('libxxhash').get_variable('includedir')]
if get_option('werror')
  wrapper_args += '-Werror'
endif
musl_gcc = find_program('musl-gcc')
musl_compile = generator(musl_gcc,
  output: '@PLAINNAME@.o',
  depfile: '@PLAINNAME@.d',
  arguments: wrapper_args + ['-fno-pie', '-ffunction-sections', '-MD', '-MF', '@DEPFILE@',
                             '-c', '@INPUT@', '-o', '@OUTPUT@'],
)
# The families' rules serve at pull time too.
wrapper_sources = files('protocol/gpu_libraries.c', 'protocol/pairs.c', 'protocol/step_outputs.c', 'protocol/tools.c', 'job/command.c',
  'job/entries.c', 'job/load.c', 'job/streams.c', 'job/table.c', 'job/watch.c', 'job/words.c',
  'interpose/attributes.c', 'interpose/exec.c', 'interpose/files.c', 'interpose/gate.c',
  'interpose/interpose.c', 'interpose/paths.c', 'interpose/signals.c', 'interpose/sockets.c',
  'patch/code.c', 'patch/edit.c', 'patch/instruction.c', 'qemu/emulator.c', 'qemu/features.c',
  'qemu/limits.c', 'qemu/sockets.c', 'launch/answers.c', 'launch/capture.c', 'launch/launch.c', 'launch/review.c',
  'cache/client.c', 'cache/step.c', 'rules/binutils.c', 'rules/ccache.c', 'rules/cuda/casts.c',
  'rules/cuda/front_ends.c', 'rules/cuda/literals.c', 'rules/cuda/lowered.c', 'rules/cuda/nans.c',
  'rules/cuda/nvcc.c', 'rules/cuda/probes.c', 'rules/cuda/quad.c', 'rules/cuda/scopes.c',
  'rules/cuda/source.c', 'rules/cuda/tokens.c', 'rules/conda.c', 'rules/driver.c', 'rules/families.c',
  'rules/gcc/adapt.c', 'rules/gcc/banner.c', 'rules/gcc/lto.c', 'rules/gcc/offload.c',
  'rules/gcc/order.c', 'rules/gcc/precompiled.c', 'rules/gcc/probes.c', 'rules/gcc/rules.c',
  'rules/debuggers.c', 'rules/ldconfig.c', 'rules/llvm.c', 'rules/go.c', 'rules/installers.c',
  'rules/packages.c', 'rules/perl.c', 'rules/python.c', 'rules/rust.c', 'rules/text.c',
  'rules/system/adapters.c', 'rules/system/locales.c', 'rules/system/probes.c', 'rules/system/tools.c', 'rules/wheels.c')
dispatcher_sources = files('owners/apk.c', 'owners/conda.c', 'owners/dpkg.c', 'owners/owners.c',
  'owners/rpm.c', 'owners/wheel.c', 'dispatch/agent.c', 'dispatch/ask.c', 'dispatch/decide.c', 'dispatch/explain.c',
  'dispatch/folders.c', 'dispatch/interpreters.c', 'dispatch/libraries.c', 'dispatch/main.c', 'dispatch/precompiled.c', 'dispatch/probes.c', 'dispatch/questions.c',
  'dispatch/start.c', 'dispatch/step_server.c')
cacher_sources = files('cache/cacher/answers.c', 'cache/cacher/entry.c', 'cache/cacher/file_times.c',
  'cache/cacher/main.c', 'cache/cacher/names.c', 'cache/cacher/result.c', 'cache/cacher/search.c',
  'protocol/step_outputs.c', '../src/base/digest.c')
sources += wrapper_sources

# Twins are loaded into the dispatcher's process, so it lies above where they do.
# The request's address is TRACE_REQUEST_ADDRESS. The dispatcher also stands in for a missing loader,
# and before Linux 6.7 a loader gets no .bss unless that comes last.
dispatcher_link = [musl_gcc, '-static', '-no-pie', '-s', '-Wl,--gc-sections,-z,noseparate-code',
                   '-Wl,-Ttext-segment=0x70000000,--section-start=.request=0x70100000',
                   '-Wl,--section-start=.bss=0x70200000', '@INPUT@', '-o', '@OUTPUT@']

# These libraries take their symbols from the C library of the box that they are in.
bare_library = wrapper_args + ['-shared', '-fPIC', '-nostdlib', '-s', '-U_FORTIFY_SOURCE',
  '-fno-stack-protector', '-Wl,-z,noseparate-code,-z,norelro,-z,lazy', '@INPUT@', '-o', '@OUTPUT@']
bare_headers = files('protocol/guest.h', 'protocol/machine.h', 'protocol/macros.h', 'protocol/precompiled.h',
  'protocol/shim.h', 'protocol/step_log.h', 'protocol/gpu_glue.h', 'protocol/gpu_libraries.h', 'shim/macros.h', 'shim/shim.h',
  'gpu/bridge.h', 'gpu/protocol.h', 'qemu/guest/calls.h', '../src/base/elf_file.h', '../src/base/memory.h')
shim_sources = files('shim/apt.c', 'shim/charsets.c', 'shim/cpuinfo.c', 'shim/glibc.c', 'shim/heap.c',
  'shim/libm.c', 'shim/llvm.c', 'shim/machine.c', 'shim/macro_calls.c', 'shim/macro_files.c', 'shim/modules.c',
  'shim/nans.c', 'shim/numbers.c', 'shim/open.c', 'shim/perl.c', 'shim/python.c', 'shim/review.c')
bridge_sources = files('gpu/arm.c', 'gpu/callbacks.c', 'gpu/calls.c', 'gpu/glue.c', 'gpu/modules.c',
  'gpu/objects.c', 'gpu/plugin.c', 'protocol/gpu_libraries.c',
  'gpu/process.c', 'gpu/shortcut.c', 'gpu/signals.c', 'gpu/stack.c', 'gpu/values.c',
  'protocol/tools.c', '../src/base/elf_file.c')
dependency('libffi')
native_link = meson.get_compiler('c').cmd_array() + bare_library
native_link += ['-fno-delete-null-pointer-checks', '-Wno-nonnull-compare']
arm_gcc = find_program('aarch64-linux-gnu-gcc-12', 'aarch64-linux-gnu-gcc')
arm_link = [arm_gcc, '-ffreestanding'] + bare_library
bare_libraries = {
  'shim': [shim_sources, native_link],
  'front-end': [files('shim/front_end.c'), native_link + '-fno-builtin'],
  'observer': [files('cache/observer.c'), native_link],
  'bridge': [bridge_sources, native_link + ['-fvisibility=hidden', '-ffunction-sections',
    '-fdata-sections', '-Wl,--gc-sections,-soname,crossbox-bridge.so', '-lffi']],
  'bridge-guest': [files('gpu/guest.c'), arm_link],
  'guest': [files('qemu/guest/guest.c'), arm_link + '-Wl,-e,check_libm'],
  'machine': [files('qemu/guest/files.c', 'qemu/guest/machine.c', 'qemu/guest/process.c',
      'qemu/guest/rename.c', 'qemu/guest/sockets.c'),
    arm_link + '-Wl,-e,print_cpuinfo,-Bsymbolic-functions'],
  'macros': [files('qemu/guest/macros.c'), arm_link],
  'precompiled': [files('qemu/guest/precompiled.c'), arm_link],
}

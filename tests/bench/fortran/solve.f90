module solve
  implicit none
contains
  subroutine eliminate(a, b)
    real(8), intent(inout) :: a(:, :), b(:)
    integer :: i, j, pivot

    do i = 1, size(b)
      pivot = i - 1 + maxloc(abs(a(i:, i)), 1)
      a([i, pivot], :) = a([pivot, i], :)
      b([i, pivot]) = b([pivot, i])
      do j = i + 1, size(b)
        b(j) = b(j) - a(j, i) / a(i, i) * b(i)
        a(j, :) = a(j, :) - a(j, i) / a(i, i) * a(i, :)
      end do
    end do
    do i = size(b), 1, -1
      b(i) = (b(i) - dot_product(a(i, i + 1:), b(i + 1:))) / a(i, i)
    end do
  end subroutine
end module

program main
  use solve
  real(8) :: a(50, 50), b(50), first(50, 50)

  call random_number(a)
  first = a
  b = sum(a, 2)
  call eliminate(a, b)
  print *, norm2(matmul(first, b) - sum(first, 2)) < 1d-9
end program
